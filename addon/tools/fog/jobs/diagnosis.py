"""Telling the user of a bake that is probably not what they meant."""

import bpy

from ....core.fog.texels import Spans
from ....core.fog.timeline import Eyes
from ....core.messages import Message
from .inputs import Inputs


def warning(inputs: Inputs, eyes: Eyes, seen: list[Spans]) -> str:
    """The first thing that is odd about one moment of a bake, or an empty text."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    if absent := [obj.name for obj in inputs.obstacles if not obj.evaluated_get(depsgraph).is_evaluated]:
        return Message("'{}' is disabled in viewports or not in the view layer, so it blocks nothing.", absent[0])
    if not any(len(spans.start) for spans in seen):
        return "No viewer sees any of the plane. Check that they stand on it, and that nothing covers it."
    if inputs.is_empty:
        return "There are no obstacles, so nothing blocks sight."
    looking = [(viewer, eye) for viewer, eye in zip(inputs.viewers, eyes) if eye]
    if inputs.rules.sight == "HEIGHT":
        for viewer, eye in looking:
            if inputs.sight(viewer).is_ground_covered(eye):
                return Message(
                    "An obstacle hides the ground under '{}'. If it is a floor, stand the viewer on it.", viewer.name
                )
    elif looking and not any(len(inputs.sight(viewer).plan(eye).walls.ends) for viewer, eye in looking):
        return "No obstacle is at eye height, so nothing blocks sight. Change the viewers' Eye Height."
    return ""
