#!/usr/bin/env bash
# Make the manual's pictures from the examples. Needs ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv run flatwork demo --width 640 --output "$scratch"
for tool in disc fold pick fog; do convert "$scratch/$tool.png" -strip -alpha off "docs/images/$tool.png"; done
montage docs/images/{disc,fold,pick,fog}.png -tile 4x1 -geometry 420x315+0+0 -strip -depth 8 docs/images/flatwork.png
