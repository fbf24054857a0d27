"""The one node that puts fog on a material of the user's, and taking it out again without a trace."""

from typing import Any

import bpy
from bpy.types import Material, NodeTree

from ....host import opacity as opacities
from ....host import scene
from ....host.nodes import FOG_NODE, Graph
from .material import TAG

LABEL = "Flatwork Fog"
# On a material that rendered by its viewport colour: that its nodes were switched on for the fog.
HAD_NO_NODES = f"{TAG}_had_no_nodes"
# The node sits this far under the output, and each of its helpers this much further.
ROW_HEIGHT = 180


def stack_of(material: Material) -> NodeTree | None:
    covers = (node for node in _own_nodes(material) if node[FOG_NODE] == "cover")
    return next((node.node_tree for node in covers), None)


def insert(material: Material, stack: NodeTree) -> None:
    """Put the node in front of each output. One that is as it should be is not touched."""
    if _is_up_to_date(material, stack):
        return
    remove(material)
    if bpy.app.version < (5, 0) and not material.use_nodes:
        _switch_nodes_on(material)
    tree: Any = material.node_tree
    tracer = opacities.Tracer()
    active = tree.nodes.active
    for output in _outputs(tree):
        surface = output.inputs["Surface"]
        if not (shader := tracer.source(surface)):  # a volume, which has no surface to darken
            continue
        before = set(tree.nodes)
        graph = Graph(tree, keep=True)
        mix = [opacities.build(graph, own) for own in _as_mix(tracer.into(surface))]
        cover = graph.node("ShaderNodeGroup", dict(enumerate([shader, *mix])), node_tree=stack, label=LABEL, name=LABEL)
        tree.links.new(cover.outputs[0], surface)
        added = [node for node in tree.nodes if node not in before]
        for row, node in enumerate(reversed(added), 1):
            node[FOG_NODE] = "cover" if node == cover else "helper"
            node.location = output.location.x, output.location.y - row * ROW_HEIGHT
    if tree.nodes.active != active:
        tree.nodes.active = active


def remove(material: Material) -> None:
    tree: Any = material.node_tree
    for node in _own_nodes(material):
        if node[FOG_NODE] == "cover" and node.inputs and node.inputs[0].is_linked:
            shader = node.inputs[0].links[0].from_socket
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(shader, target)
    for node in _own_nodes(material):
        group = getattr(node, "node_tree", None)
        tree.nodes.remove(node)
        _release_copy(group)
    if material.pop(HAD_NO_NODES, None):
        material.use_nodes = False


def _own_nodes(material: Material) -> list[Any]:
    return [node for node in material.node_tree.nodes if FOG_NODE in node] if material.node_tree else []


def _outputs(tree: Any) -> set[Any]:
    return set(filter(None, map(tree.get_output_node, ("EEVEE", "CYCLES"))))


def _as_mix(opacity: opacities.Opacity) -> tuple[opacities.Opacity, ...]:
    return (
        (opacity.factor, opacity.first, opacity.second) if isinstance(opacity, opacities.Mix) else (0.0, opacity, 1.0)
    )


def _is_up_to_date(material: Material, stack: NodeTree) -> bool:
    """Whether the node is still last, and still has the opacity of the shader before it."""
    if not material.node_tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return False
    tracer = opacities.Tracer()
    for output in _outputs(material.node_tree):
        source = tracer.source(output.inputs["Surface"])
        if not source or FOG_NODE not in source.node or getattr(source.node, "node_tree", None) != stack:
            return False
        shader, *mix = source.node.inputs
        wanted = _as_mix(tracer.into(shader))
        if not all(map(opacities.is_at_hand, wanted)) or wanted != tuple(map(tracer.into, mix)):
            return False
    return True


def _switch_nodes_on(material: Material) -> None:
    """With the shader that each engine makes of the viewport's values, beside any nodes that it has."""
    material.use_nodes = material[HAD_NO_NODES] = True
    graph = Graph(material.node_tree, keep=True)
    values = {"Base Color": material.diffuse_color, "Roughness": material.roughness, "Metallic": material.metallic}
    for engine, shader in (
        ("EEVEE", graph.node("ShaderNodeBsdfPrincipled", values | {"Specular IOR Level": material.specular_intensity})),
        ("CYCLES", graph.node("ShaderNodeBsdfDiffuse", {"Color": material.diffuse_color})),
    ):
        output = graph.node("ShaderNodeOutputMaterial", {"Surface": shader.outputs[0]}, target=engine)
        shader[FOG_NODE] = output[FOG_NODE] = "helper"


def _release_copy(group: Any) -> None:
    """A copy of a user's group that was made to reach its opacity, and those within it."""
    if group and FOG_NODE in group and not group.users:
        within = [node.node_tree for node in group.nodes if node.type == "GROUP"]
        scene.release(group)
        for own in within:
            _release_copy(own)
