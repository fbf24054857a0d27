"""What the names of layers, classes and paths say of their lines, in the languages that dielines come in."""

import re
from functools import lru_cache

# Each pattern is looked for at the start of a word. Within one name, the first role that fits counts, so that
# "bleed outline" and "fold labels" are ignored, and a "cut crease" folds.
_WORDS = {
    "IGNORE": (
        r"bleed|dims?\b|dimension|measure|texts?\b|notes?\b|annot|label|title|legend|safe|margin|guide|artwork|"
        r"flat$|facet|background|regist|hatch|defpoints|varnish|glue(?! ?(flap|tab|panel|seam))|"
        r"beschnitt|anschnitt|bema(ß|ss)|fond perdu|cotes?\b|sangr|cotas?\b|abbondanza|afloop|"
        r"出血|标注|尺寸|寸法|塗り足し"
    ),
    "MOUNTAIN": r"mountain|convex|bergfal|montagne|montaña|山折",
    "VALLEY": r"valley|concave|talfal|vallée|valle\b|谷折",
    "CREASE": (
        r"creas|fold(s|ing|lines?)?\b|scor(e|ing)|bend|half ?cut|rill|ril\b|falz|plis?\b|pliage|rain|hendi|pleg|dobl|"
        r"vinco|cordon|piega|vouw|биг|сгиб|折|摺|压痕|压线|壓線|罫|スジ|오시"
    ),
    "CUT": (
        r"cut|thru ?cut|die ?cut|knife|trim|outline|slit|slot|hole|window|schn(itt|eid)|stanz(en|ung)\b|coupe|"
        r"d[ée]coup|corte|taglio|snij|рез|刀线|刀線|切|裁|カット|칼선"
    ),
}
# Chinese and Japanese put no space between words.
_PATTERNS = {role: re.compile(rf"(?<![a-zà-ÿа-я])(?:{words})") for role, words in _WORDS.items()}


def role_named(names: tuple[str, ...]) -> str | None:
    """The role that some names tell, from the most particular. A cut in a layer of notes is still a cut."""
    roles = [role for name in names if (role := _role_of(name))]
    return next((role for role in roles if role != "IGNORE"), roles[0] if roles else None)


@lru_cache(maxsize=256)
def _role_of(name: str) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_.-]+", " ", name).lower()
    return next((role for role, pattern in _PATTERNS.items() if pattern.search(words)), None)
