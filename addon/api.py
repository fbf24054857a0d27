"""Flatwork's public names. Lengths are in world units, angles in radians, and points in world space."""

from .core.errors import FlatworkError
from .core.pick.index import PolygonIndex
from .tools.disc.jobs.create import add_disc, add_discs
from .tools.disc.jobs.rendering import render_discs
from .tools.disc.jobs.rigging import rig_fill
from .tools.fog.jobs.bake import bake_fog
from .tools.fog.jobs.export_for_engines import export_fog
from .tools.fog.jobs.export_player_map import export_player_map
from .tools.fog.jobs.export_uvtt import export_uvtt
from .tools.fog.jobs.import_uvtt import import_uvtt
from .tools.fog.jobs.viewers import add_viewer
from .tools.fog.jobs.visibility_keys import hide_until_seen
from .tools.fold.jobs.assemble import assemble
from .tools.fold.jobs.fold_files import export_fold, import_fold
from .tools.fold.jobs.folding import fold, fold_along_edges, unfold
from .tools.fold.jobs.import_dieline import import_dieline
from .tools.fold.jobs.rigging import rig_fold
from .tools.pick.jobs.export_shapes import export_shapes
from .tools.pick.jobs.hit_map import bake_hit_map
from .tools.pick.jobs.query import pick
from .tools.pick.jobs.tag_points import tag_points

__all__ = [
    "FlatworkError",
    "PolygonIndex",
    "add_disc",
    "add_discs",
    "add_viewer",
    "assemble",
    "bake_fog",
    "bake_hit_map",
    "export_fog",
    "export_fold",
    "export_player_map",
    "export_shapes",
    "export_uvtt",
    "fold",
    "fold_along_edges",
    "hide_until_seen",
    "import_dieline",
    "import_fold",
    "import_uvtt",
    "pick",
    "render_discs",
    "rig_fill",
    "rig_fold",
    "tag_points",
    "unfold",
]
