"""Fog of war: which texels of a map some viewers see, exactly at each texel's centre, and the pictures that show it.

All is in the frame of the fog's plane, where the map is a rectangle from the origin and z is up. No ray is cast for a
texel. What an eye sees is worked out as polygons and shadows, which are cut into spans of rows:

    bodies -> Scenery -> Obstacles -> Sight.seen(eyes) -> Spans for each eye -> Knowledge, or a Film -> pixels

There are two kinds of sight. `LEVEL` sight cuts the obstacles at the eye's height, and finds the visibility polygon
among those walls. `HEIGHT` sight looks in 3D, from the eye to a target above the ground at each texel.

The modules, in reading order:

The terms
    texels      the map, and sets of its texels as spans
    tolerances  what a *rounding* is, and the shared tolerances
    bodies      the objects of a level, their kinds, and the things that they make up
    scenery     the way in: which bodies block an eye, and what darkness and props make of its sight
    sight       line of sight: chooses the method, and keeps the answers

From meshes to walls
    mesh        the objects as one mesh of connected pieces, and which are watertight
    obstacles   cutting that mesh into walls
    walls       walls, joined where they run straight on, and less the seams between solids
    solids      which walls of an open mesh have something solid behind them
    loops       the plane geometry for that: loops, insides, areas
    welding     bridges over small gaps
    plan        the finished walls at one height, and stepping an eye off them

From walls to spans
    level       level sight: a polygon, less a few shadows
    occluders   the walls as an eye faces them
    sectors     culling those that are plainly hidden
    sweep       the angular sweep that gives the polygon
    shadows     `Eye`, and the canvas that turns polygons and shadows into spans
    scanlines   where convex shapes meet rows

In 3D
    height      what triangles hide
    volumes     a triangle's shadow volume
    bins        testing many targets against many volumes
    ground      a terrain's height at each texel
    ridges      what a terrain hides of itself
    floors      obstacles that count as ground
    rays        single lines of sight, in the plane too, for points that are not texels
    lens        what is in a camera's frame

On the floor plan
    raster      outlines and walls on the texels
    layout      the walls at one height over the ground
    props       which show whole
    marks       regions, and the room around a point
    relief      lifting the fog from the ground onto walls and props
    tops        which tops of walls show
    tabletop    walls and doors for a virtual tabletop

From spans to pictures
    picture     what a team knows; soft edges, fading and colours
    film        an animation, redone only where it changes
    windows     the rectangles in which it does
    timeline    the poses between two frames
    secrets     what to keep dark in a picture that is finer than its fog

`boxes` and `triangles` hold a few formulas that several of these share.
"""
