#!/usr/bin/env bash
# Make the manual's pictures from the examples, in docs/images or in the folder given. Needs ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
images=${1:-docs/images} scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$images"
uv run flatwork demo --width 640 --output "$scratch"
for tool in disc fold pick fog; do convert "$scratch/$tool.png" -strip -alpha off "$images/$tool.png"; done
convert "$images"/{disc,fold,pick,fog}.png -resize 420x315 +append -strip -depth 8 "$images/flatwork.png"
