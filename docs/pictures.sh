#!/usr/bin/env bash
# Make the manual's pictures from the examples, in docs/images or in the folder given. Needs ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
images=${1:-docs/images} scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$images"
uv run flatwork demo --width "${WIDTH:-640}" --output "$scratch"
for tool in disc fold fog; do convert "$scratch/$tool.png" -strip -alpha off "$images/$tool.png"; done
convert "$scratch"/{disc,fold,pick,fog}.png -alpha off -resize 420x315 +append -strip -depth 8 "$images/flatwork.png"

# Tokens of a picture that is drawn here.
convert -size 300x300 xc:none -fill '#f57f3b' -draw 'polygon 50,30 125,95 175,95 250,30 265,170 150,280 35,170' \
  -fill '#1b2140' -draw 'circle 105,165 105,151' -draw 'circle 195,165 195,151' -draw 'circle 150,258 150,240' "$scratch/fox.png"
token() { uv run flatwork disc "$scratch/fox.png" --size "${WIDTH:-240}" --output "$scratch/token$1" --border 0.08 "${@:2}"; }
token 1 --border-color '#c9a227' --background '#20304c' --zoom 0.85
token 2 --border-color '#8a94a6' --background '#1fb5a3' --zoom 0.8 --outline polygon --corner-radius 0.12
token 3 --outline alpha
convert "$scratch"/token?/fox.png -bordercolor '#d9dde3' -border 16 +append -strip -depth 8 "$images/tokens.png"

# Artwork for carton.svg, at four pixels a millimetre, and that dieline's lines over it.
convert -size 848x640 xc:'#f4e9d3' -fill '#1f6f78' -draw 'rectangle 0,400 848,640' -draw 'rectangle 0,0 848,160' \
  -fill '#e8743b' -draw 'circle 120,290 120,215' -draw 'circle 520,290 520,215' \
  -fill '#1f6f78' -draw 'polygon 240,400 320,250 400,400' -draw 'polygon 640,400 720,250 800,400' "$scratch/print.png"
uv run flatwork fold docs/carton.svg --artwork "$scratch/print.png" --width "${WIDTH:-400}" --output "$scratch/carton"
lines=$(grep -o ' d="[^"]*"' docs/carton.svg | cut -d '"' -f 2 | tr '\n' ' ')
convert \( "$scratch/print.png" -fill none -stroke black -strokewidth 0.5 -draw "scale 4,4 path '$lines'" -resize x400 \) \
  \( "$scratch/carton/carton.png" -background '#d9dde3' -flatten \) +append -strip -depth 8 "$images/carton.png"

# The example's fog as an engine gets it, and as the players do.
uv run flatwork fog "$scratch/fog.blend" --frames 1 56 --resolution "${WIDTH:-480}" --player-map --output "$scratch/export"
convert "$scratch"/export/fog_{fog,players}.png -alpha off -resize 480x +append -strip -depth 8 "$images/fog-export.png"

# The screenshots need a window, and so root. They are left out when WIDTH asks for a quick run.
if [ -z "${WIDTH:-}" ]; then
  bash .ci/executable window manual_pictures
  for shot in screenshots/manual_*.png; do
    convert "$shot" -crop 1152x726+2+82 +repage -resize 900x -strip +dither -colors 255 "$images/${shot#*manual_}"
  done
fi
