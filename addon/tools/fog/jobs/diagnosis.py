"""Telling the user of a bake that is probably not what they meant."""

import bpy
from bpy.types import Object

from ....core.fog.shadows import Eye
from ....core.fog.texels import Spans
from ....core.fog.timeline import Eyes
from ....core.messages import Message
from .inputs import Inputs


def warning(inputs: Inputs, eyes: Eyes, seen: list[Spans]) -> str:
    """The first thing that is odd about one moment of a bake, or an empty text."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    if absent := [obj.name for obj in inputs.obstacles if not obj.evaluated_get(depsgraph).is_evaluated]:
        return Message("'{}' is disabled in viewports or not in the view layer, so it blocks nothing.", absent[0])
    if not any(eyes):  # the party is on another storey
        return ""
    if not any(len(spans.start) for spans in seen) and not (inputs.rules.dark or len(inputs.marks.hidden.start)):
        return "No viewer sees any of the plane. Check that they stand on it, and that nothing covers it."
    if smothered := inputs.smothered():
        return Message("The lamp '{}' is inside an obstacle. Move it out into the room.", smothered[0].name)
    if inputs.is_empty:
        return "There are no obstacles, so nothing blocks sight."
    looking = [(viewer, eye) for viewer, eye in zip(inputs.viewers, eyes) if eye and not eye.lens]
    if inputs.rules.sight == "HEIGHT":
        for viewer, eye in looking:
            if inputs.sight_in_range(viewer, eye).is_ground_covered(eye):
                return Message(
                    "An obstacle hides the ground under '{}'. If it is a floor, stand the viewer on it.", viewer.name
                )
    elif looking and not _meet_something(inputs, looking):
        return "No obstacle is at eye height, so nothing blocks sight. Change the viewers' Eye Height."
    return ""


def _meet_something(inputs: Inputs, looking: list[tuple[Object, Eye]]) -> bool:
    """Whether any level look is cut by an obstacle, or starts in cover. What is in range is quicker to ask."""
    sights = (inputs.sight_in_range, inputs.sight)
    plans = (sight(viewer, eye).plan(eye) for sight in sights for viewer, eye in looking)
    return any(inputs.scenery.cover.around(eye) for _, eye in looking) or any(len(plan.walls.ends) for plan in plans)
