"""Colours as "#rrggbb", from the forms of CSS and from AutoCAD's colour numbers."""

import colorsys
import re
from collections.abc import Iterable
from functools import lru_cache

from .limits import number
from .svg_values import NUMBER

BLACK = "#000000"
HEX = re.compile(r"#([\da-f]{8}|[\da-f]{6}|[\da-f]{3,4})\b")
FUNCTION = re.compile(r"(rgb|hsl)a?\(([^)]*)\)")
AMOUNT = re.compile(rf"({NUMBER})(%?)")
# AutoCAD's colours from 1 to 9. The seventh is white on the screen and black on paper.
FIRST_NUMBERED = ("#ff0000", "#ffff00", "#00ff00", "#00ffff", "#0000ff", "#ff00ff", BLACK, "#808080", "#c0c0c0")
# Those from 10 to 249 are 24 hues, each in five brightnesses, each of them full and then pale. Six greys follow.
BRIGHTNESSES = (255, 165, 127, 76, 38)
GREYS = (0, 101, 102, 153, 204, 255)
NAME_TABLE = """
aliceblue=f0f8ff antiquewhite=faebd7 aqua=00ffff aquamarine=7fffd4 azure=f0ffff beige=f5f5dc bisque=ffe4c4 black=000000
blanchedalmond=ffebcd blue=0000ff blueviolet=8a2be2 brown=a52a2a burlywood=deb887 cadetblue=5f9ea0 chartreuse=7fff00
chocolate=d2691e coral=ff7f50 cornflowerblue=6495ed cornsilk=fff8dc crimson=dc143c cyan=00ffff darkblue=00008b
darkcyan=008b8b darkgoldenrod=b8860b darkgray=a9a9a9 darkgreen=006400 darkgrey=a9a9a9 darkkhaki=bdb76b
darkmagenta=8b008b darkolivegreen=556b2f darkorange=ff8c00 darkorchid=9932cc darkred=8b0000 darksalmon=e9967a
darkseagreen=8fbc8f darkslateblue=483d8b darkslategray=2f4f4f darkslategrey=2f4f4f darkturquoise=00ced1
darkviolet=9400d3 deeppink=ff1493 deepskyblue=00bfff dimgray=696969 dimgrey=696969 dodgerblue=1e90ff firebrick=b22222
floralwhite=fffaf0 forestgreen=228b22 fuchsia=ff00ff gainsboro=dcdcdc ghostwhite=f8f8ff gold=ffd700 goldenrod=daa520
gray=808080 green=008000 greenyellow=adff2f grey=808080 honeydew=f0fff0 hotpink=ff69b4 indianred=cd5c5c indigo=4b0082
ivory=fffff0 khaki=f0e68c lavender=e6e6fa lavenderblush=fff0f5 lawngreen=7cfc00 lemonchiffon=fffacd lightblue=add8e6
lightcoral=f08080 lightcyan=e0ffff lightgoldenrodyellow=fafad2 lightgray=d3d3d3 lightgreen=90ee90 lightgrey=d3d3d3
lightpink=ffb6c1 lightsalmon=ffa07a lightseagreen=20b2aa lightskyblue=87cefa lightslategray=778899 lightslategrey=778899
lightsteelblue=b0c4de lightyellow=ffffe0 lime=00ff00 limegreen=32cd32 linen=faf0e6 magenta=ff00ff maroon=800000
mediumaquamarine=66cdaa mediumblue=0000cd mediumorchid=ba55d3 mediumpurple=9370db mediumseagreen=3cb371
mediumslateblue=7b68ee mediumspringgreen=00fa9a mediumturquoise=48d1cc mediumvioletred=c71585 midnightblue=191970
mintcream=f5fffa mistyrose=ffe4e1 moccasin=ffe4b5 navajowhite=ffdead navy=000080 oldlace=fdf5e6 olive=808000
olivedrab=6b8e23 orange=ffa500 orangered=ff4500 orchid=da70d6 palegoldenrod=eee8aa palegreen=98fb98 paleturquoise=afeeee
palevioletred=db7093 papayawhip=ffefd5 peachpuff=ffdab9 peru=cd853f pink=ffc0cb plum=dda0dd powderblue=b0e0e6
purple=800080 rebeccapurple=663399 red=ff0000 rosybrown=bc8f8f royalblue=4169e1 saddlebrown=8b4513 salmon=fa8072
sandybrown=f4a460 seagreen=2e8b57 seashell=fff5ee sienna=a0522d silver=c0c0c0 skyblue=87ceeb slateblue=6a5acd
slategray=708090 slategrey=708090 snow=fffafa springgreen=00ff7f steelblue=4682b4 tan=d2b48c teal=008080 thistle=d8bfd8
tomato=ff6347 turquoise=40e0d0 violet=ee82ee wheat=f5deb3 white=ffffff whitesmoke=f5f5f5 yellow=ffff00
yellowgreen=9acd32
"""
NAMES: dict[str, str] = dict(re.findall(r"(\w+)=(\w+)", NAME_TABLE))


@lru_cache(maxsize=256)
def css(text: str) -> tuple[str, float]:
    """A colour and its alpha. It is empty for none, and black for a form that is not known, so that no line is lost."""
    text = text.lower()
    first_word = text.partition(" ")[0]  # a colour of an ICC profile may follow
    if first_word in ("none", "transparent"):
        return "", 0.0
    if first_word in NAMES:
        return "#" + NAMES[first_word], 1.0
    if found := HEX.match(text):
        digits = found[1] if len(found[1]) > 4 else "".join(digit * 2 for digit in found[1])
        return "#" + digits[:6], int(digits[6:] or "ff", 16) / 255
    found = FUNCTION.match(text)
    amounts = [own[0] for own in AMOUNT.finditer(found[2])] if found else []
    if not found or len(amounts) < 3:
        return BLACK, 1.0
    alpha = share(amounts[3]) if len(amounts) > 3 else 1.0
    if found[1] == "rgb":
        return _written(round(255 * share(amount, 255)) for amount in amounts[:3]), alpha
    hue = number(amounts[0].rstrip("%")) / 360 % 1
    channels = colorsys.hls_to_rgb(hue, share(amounts[2], 100), share(amounts[1], 100))
    return _written(round(255 * min(1.0, channel)) for channel in channels), alpha


def share(text: str, whole: float = 1.0) -> float:
    """A percentage or a part of `whole`, from 0 to 1. Anything else is all of it."""
    found = AMOUNT.fullmatch(text)
    return min(max(float(found[1]) / (100 if found[2] else whole), 0.0), 1.0) if found else 1.0


def autocad(index: int) -> str:
    """The colour with a number from 1 to 255."""
    if index < 10:
        return FIRST_NUMBERED[index - 1]
    if index >= 250:
        return _written([GREYS[index - 250]] * 3)
    hue, shade = divmod(index - 10, 10)
    brightness, pale = divmod(shade, 2)
    channels = colorsys.hsv_to_rgb(hue / 24, 0.5 if pale else 1.0, 1.0)
    return _written(int(channel * BRIGHTNESSES[brightness]) for channel in channels)


def _written(channels: Iterable[int]) -> str:
    return "#" + bytes(channels).hex()
