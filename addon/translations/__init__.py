"""The interface's texts in other languages, by Blender's name for each. `host/language.py` looks them up."""

from . import zh_hans

CATALOGUES = {"zh_HANS": zh_hans.TEXTS}
