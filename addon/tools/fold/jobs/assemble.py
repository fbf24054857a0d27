"""Adding the steps that make the finished thing of a flat sheet."""

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.arrays import Bools, Floats, Ints, marked
from ....core.carton.plan import Plan, plan
from ....core.errors import FlatworkError
from ....core.fold import runs
from ....core.fold.diagram import MOUNTAIN, VALLEY
from ....core.fold.refusals import MAX_STEPS
from ....core.fold.sheet import Sheet
from ....core.geometry import cross, length, transform, unit
from ....core.messages import Message, joined, listed
from ....host import mesh as meshes
from ....host.mesh import mesh_of
from ....host.scene import world_matrix
from ....host.sheets import stored_steps
from ....host.sheets.build import begin, build
from ....host.sheets.settings import SCORED, FoldSettings, fold_settings, source_mesh
from ....host.sheets.state import State
from ....host.sheets.titles import title
from ....host.storage import put_message
from ..data import creases
from .folding import adding, store_and_build

# A crease's own angle agrees with a carton's if they differ by fewer radians: opacities have two digits.
AGREES = 0.035


def assemble(obj: Object) -> None:
    """Fold a flat sheet into its carton, or a pattern to its creases' own angles, by ordinary steps.

    `obj.flatwork_fold.assembly_report` then names the steps that are guesses.
    """
    assembled(obj)


def assembled(obj: Object) -> tuple[Floats | None, str]:
    """As `assemble`. Returns the 3 x 3 rotation that would stand a carton up, and what the user should check."""
    with adding(obj) as before:
        settings = fold_settings(obj)
        if before.sheet.moves:
            raise FlatworkError(Message("'{}' has steps already. Delete them, to assemble it from flat.", obj.name))
        sheet = before.sheet
        chosen, senses, angles = _creases(settings.source or mesh_of(obj), sheet)
        if not chosen.any():
            raise FlatworkError(Message("'{}' has no creases. Import a dieline, or cut some edges into it.", obj.name))
        found = _carton(obj, before, chosen, senses, angles)
        if found is None:
            _fold_to_own_angles(obj, before, chosen, senses, angles)
        else:
            _store_carton(obj, before, found)
        doubts = _doubts(settings, found)
        left_flat = found.left_flat if found else 0
        kept_flat = Message("Creases that lie across a face stay flat: {}.", left_flat) if left_flat else ""
        put_message(settings, "assembly_report", joined(doubts, kept_flat))
        # These go out of date as steps are changed, and each step has its own.
        faulty = [title(step) for step in settings.steps if step.warning or step.problem]
        faults = Message("These steps cross the paper or do not fit: {}.", listed(faulty)) if faulty else ""
        return (found.upright if found else None), joined(doubts, faults)


def _creases(mesh: Mesh, sheet: Sheet) -> tuple[Bools, Ints, Floats]:
    """Per joint: whether it is a crease, its sense, and its own angle.

    A mesh that knows no creases folds at its selected edges, or else at all.
    """
    edge = sheet.pattern.edge_origin[sheet.pattern.joints[0]]
    kinds = creases.assignments(mesh)[edge]
    chosen = np.isin(kinds, creases.FOLDING)
    selected = meshes.flags(mesh, ".select_edge", len(mesh.edges))[edge]
    if creases.ASSIGNMENT not in mesh.attributes and selected.any():
        chosen = selected
    senses = (kinds == VALLEY).astype(np.int64) - (kinds == MOUNTAIN)
    return chosen, senses, creases.angles(mesh)[edge] * chosen


def _carton(obj: Object, before: State, chosen: Bools, senses: Ints, angles: Floats) -> Plan | None:
    """None for a pattern whose creases have angles or senses that no carton has."""
    sheet = before.sheet
    if not sheet.in_plane(sheet.centre[0], sheet.normal[0]).all() or (sheet.normal @ sheet.normal[0] < 0).any():
        raise FlatworkError(Message("'{}' is not flat, and only a flat sheet can be assembled.", obj.name))
    if pieces := int(sheet.pattern.parts(np.ones(len(chosen), bool)).max()):
        raise FlatworkError(
            Message("'{}' is in {} pieces. Separate it by loose parts, and assemble each.", obj.name, pieces + 1)
        )
    _check_count(int(sheet.pattern.parts(~chosen).max()))
    edges = np.diff(sheet.pattern.segments(sheet.pattern.joints[0]), axis=1)[:, 0]
    folds_flat = bool((np.abs(angles[chosen]) > np.pi - AGREES).all())
    # Origami's colours mean a flat fold. But creases that all have one sense, and run several ways, may be a carton's.
    is_one_way = (length(cross(unit(edges[chosen]), unit(edges[chosen][0]))) < AGREES).all()
    if folds_flat and (is_one_way or np.ptp(senses[chosen])):
        return None
    found = plan(sheet, chosen, senses, before.thickness)
    if found is None and not senses[chosen].any():
        raise FlatworkError("No crease can turn by itself: they are curved, or would have to move together.")
    if found is None or angles[found.stuck].any():
        return None
    if folds_flat:
        return None if found.stuck.any() or found.left_flat or any(own.is_guess for own in found.steps) else found
    return found if (np.abs(found.angles - angles)[angles != 0] < AGREES).all() else None


def _check_count(steps: int) -> None:
    if steps > MAX_STEPS:
        raise FlatworkError(Message("These edges would pass the limit of {:,} steps.", MAX_STEPS))


def _fold_to_own_angles(obj: Object, before: State, chosen: Bools, senses: Ints, angles: Floats) -> None:
    wanted = np.where(angles != 0, angles, np.where(senses > 0, np.pi / 2, -np.pi / 2))
    steps = runs.steps_along(before.sheet, chosen, wanted, (angles != 0) | (senses != 0), None, before.thickness)
    _check_count(len(steps))
    store_and_build(obj, before, steps)


def _store_carton(obj: Object, before: State, found: Plan) -> None:
    begin(obj, before)
    settings = fold_settings(obj)
    source = source_mesh(obj)
    pattern = before.sheet.pattern
    scored = marked(len(source.edges), pattern.edge_origin[pattern.joints[0][found.hinges]])
    meshes.put(source, SCORED, meshes.Attribute("EDGE", "BOOLEAN", scored))
    for planned in found.steps:
        stored_steps.store(planned.step, stored := settings.steps.add())
        stored.together = planned.together
        stored.duration = planned.duration
        put_message(stored, "name", planned.name)
    settings.active_step = len(found.steps) - 1
    settings.progress = len(found.steps)
    _, paper = build(obj)
    meshes.select_faces(mesh_of(obj), np.zeros(paper.mesh.face_count, bool))


def _doubts(settings: FoldSettings, found: Plan | None) -> str:
    guesses = [title(step) for step, planned in zip(settings.steps, found.steps if found else ()) if planned.is_guess]
    is_stuck = found is not None and found.stuck.any()
    return joined(
        "Creases that cannot turn by themselves stay flat, such as curved ones and those of a gusset." * bool(is_stuck),
        Message("Check these steps, whose angles are guesses: {}.", listed(guesses)) if guesses else "",
    )


def stand_up(obj: Object, upright: Floats) -> None:
    """Turn an assembled carton onto its bottom, where it is. One that the user has turned or parented stays so."""
    world = world_matrix(obj)
    axes = world[:3, :3]
    if obj.parent or obj.animation_data or not np.allclose(axes, np.diag(np.abs(np.diag(axes))), rtol=0):
        return
    points = meshes.positions(mesh_of(obj))
    flat = transform(world, meshes.positions(source_mesh(obj)))
    world[:3, :3] = upright @ axes
    standing = transform(world, points)
    middles = [(own.min(axis=0) + own.max(axis=0)) / 2 for own in (flat, standing)]
    world[:2, 3] += (middles[0] - middles[1])[:2]
    world[2, 3] += flat[:, 2].min() - standing[:, 2].min()
    obj.matrix_world = Matrix(world.tolist())
