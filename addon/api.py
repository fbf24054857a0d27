"""Flatwork's public names. Lengths are in world units, angles in radians, and points in world space."""

from .core.errors import FlatworkError
from .core.pick.index import PolygonIndex
from .tools.disc.create import add_disc, add_discs
from .tools.fog.bake import bake_fog
from .tools.fog.export import export_fog, export_player_map
from .tools.fog.tabletop import import_uvtt
from .tools.fog.units import hide_until_seen
from .tools.fog.viewers import add_viewer
from .tools.fold.armature import rig_fold
from .tools.fold.exchange import export_fold, import_fold
from .tools.fold.folding import fold, fold_along_edges, unfold
from .tools.pick.bulk import bake_hit_map, tag_points
from .tools.pick.query import pick

__all__ = [
    "FlatworkError",
    "PolygonIndex",
    "add_disc",
    "add_discs",
    "add_viewer",
    "bake_fog",
    "bake_hit_map",
    "export_fog",
    "export_fold",
    "export_player_map",
    "fold",
    "fold_along_edges",
    "hide_until_seen",
    "import_fold",
    "import_uvtt",
    "pick",
    "rig_fold",
    "tag_points",
    "unfold",
]
