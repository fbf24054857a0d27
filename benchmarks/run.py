"""Print the tables of docs/performance.md. Arguments choose some of the parts in `GROUPS`."""

import os
import sys

import bpy
import dieline_rows
import fog_rows
import growth
import level_rows
import mesh_rows
import origami_rows
import pick_rows
import scene_rows
from measure import HEADER

import flatwork

GROUPS = {
    "pick": (pick_rows.index, pick_rows.changes, pick_rows.scene, pick_rows.instances, pick_rows.large, pick_rows.pile),
    "fog": (fog_rows.boxes, fog_rows.terrain, fog_rows.animation),
    "level": (level_rows.lamps, level_rows.materials),
    "scenes": scene_rows.ALL,
    "fold": (mesh_rows.fold, mesh_rows.many_steps),
    "dieline": (dieline_rows.growth, dieline_rows.editing),
    "origami": (origami_rows.orders, origami_rows.largest),
    "disc": (mesh_rows.discs, mesh_rows.tracing, mesh_rows.idle_discs),
    "growth": (lambda: [""], growth.rows),
}

if __name__ == "__main__":
    flatwork.register()
    print(HEADER)
    for part in sys.argv[1:] or GROUPS:
        for rows in GROUPS[part]:
            bpy.ops.wm.read_homefile(use_empty=True)
            for row in rows():
                print(row, flush=True)
    flatwork.unregister()
    os._exit(0)  # the bpy module can hang while Python exits
