"""Print the table of docs/performance.md. Arguments choose tools: pick, fog, fold, disc."""

import os
import sys

import bpy
import fog_rows
import mesh_rows
import pick_rows
from measure import HEADER

import flatwork

GROUPS = {
    "pick": (pick_rows.index, pick_rows.changes, pick_rows.scene),
    "fog": (fog_rows.boxes, fog_rows.terrain, fog_rows.animation),
    "fold": (mesh_rows.fold,),
    "disc": (mesh_rows.discs,),
}

flatwork.register()
print(HEADER)
for tool in sys.argv[1:] or GROUPS:
    for rows in GROUPS[tool]:
        bpy.ops.wm.read_homefile(use_empty=True)
        for row in rows():
            print(row, flush=True)
flatwork.unregister()
os._exit(0)  # the bpy module can hang while Python exits
