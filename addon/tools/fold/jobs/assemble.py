"""Adding the steps that make the finished thing of a flat sheet."""

from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.arrays import Floats, marked
from ....core.carton.plan import Plan
from ....core.carton.together import whole_plan
from ....core.errors import FlatworkError
from ....core.fold.choosing import Choice, is_flat_pattern
from ....core.fold.gussets import gussets_of
from ....core.fold.linkage.hinges import Hinges
from ....core.fold.refusals import MAX_STEPS
from ....core.fold.sheet import Sheet
from ....core.geometry import cross, length, transform, unit
from ....core.jobs import Job, finish
from ....core.messages import Message, joined, listed
from ....host import mesh as meshes
from ....host.mesh import mesh_of
from ....host.operators import keep_in_undo
from ....host.scene import world_matrix
from ....host.sheets import stored_steps
from ....host.sheets.build import begin, build
from ....host.sheets.settings import SCORED, FoldSettings, fold_settings, source_mesh
from ....host.sheets.state import State
from ....host.sheets.titles import title
from ....host.storage import message_in, put_message, quietly
from ..data import creases
from .folding import adding, folding_creases

# A crease's own angle agrees with a carton's if they differ by fewer radians: opacities have two digits.
AGREES = 0.035


def assemble(obj: Object) -> None:
    """Fold a flat sheet into its carton, or a pattern to its creases' own angles, by ordinary steps.

    `obj.flatwork_fold.assembly_report` then names the steps that are guesses.
    """
    finish(assembling(obj))


def assembling(obj: Object) -> Job[tuple[Floats | None, str]]:
    """Returns the 3 x 3 rotation that would stand a carton up, and what the user should check."""
    with adding(obj) as before:
        settings = fold_settings(obj)
        wanted = _creases(settings.source or mesh_of(obj), before.sheet)
        if before.sheet.moves and not (has_only_drawn_steps(obj) and wanted.angles[wanted.chosen].any()):
            raise FlatworkError(Message("'{}' has steps already. Delete them, to assemble it from flat.", obj.name))
        if not wanted.chosen.any():
            raise FlatworkError(Message("'{}' has no creases. Import a dieline, or cut some edges into it.", obj.name))
    found = None if before.sheet.moves else _carton(obj, before, wanted)
    if found is None:
        yield from folding_creases(obj, before, replace(wanted, usual_sense=-1))  # away from the print
    else:
        keep_in_undo()
        with meshes.object_mode(obj), quietly():
            _store_carton(obj, before, found)
    doubts = _doubts(settings, found)
    left_flat = found.left_flat if found else 0
    kept_flat = Message("Creases that lie across a face stay flat: {}.", left_flat) if left_flat else ""
    put_message(settings, "assembly_report", joined(doubts, kept_flat))
    # These go out of date as steps are changed, and each step has its own.
    faulty = [title(step) for step in settings.steps if step.warning or step.problem]
    faults = Message("These steps cross the paper or do not fit: {}.", listed(faulty)) if faulty else ""
    if faulty and len(settings.steps) == 1:
        faults = message_in(settings.steps[0], "warning") or faults
    return (found.upright if found else None), joined(doubts, faults)


def has_only_drawn_steps(obj: Object) -> bool:
    """A pattern can still be collapsed after those."""
    return all(step.kind in ("LINE", "UNFOLD") for step in fold_settings(obj).steps)


def _creases(mesh: Mesh, sheet: Sheet) -> Choice:
    """A mesh that knows no creases folds at its selected edges, or else at all."""
    edge = sheet.pattern.edge_origin[sheet.pattern.joints[0]]
    is_open = sheet.dihedrals(np.arange(len(edge))) == 0 if sheet.moves else True
    chosen = np.isin(creases.assignments(mesh)[edge], creases.FOLDING) & (edge >= 0) & is_open
    selected = meshes.flags(mesh, ".select_edge", len(mesh.edges))[edge]
    if creases.ASSIGNMENT not in mesh.attributes and selected.any():
        chosen = selected
    return creases.choice(mesh, sheet.pattern, chosen)


def _carton(obj: Object, before: State, wanted: Choice) -> Plan | None:
    """None for a pattern whose creases have angles or senses that no carton has."""
    sheet = before.sheet
    chosen, senses, angles = wanted.chosen, wanted.senses, wanted.angles * wanted.chosen
    if not sheet.in_plane(sheet.centre[0], sheet.normal[0]).all() or (sheet.normal @ sheet.normal[0] < 0).any():
        raise FlatworkError(Message("'{}' is not flat, and only a flat sheet can be assembled.", obj.name))
    if pieces := int(sheet.pattern.parts(np.ones(len(chosen), bool)).max()):
        raise FlatworkError(
            Message("'{}' is in {} pieces. Separate it by loose parts, and assemble each.", obj.name, pieces + 1)
        )
    edges = np.diff(sheet.pattern.segments(sheet.pattern.joints[0]), axis=1)[:, 0]
    folds_flat = bool((np.abs(angles[chosen]) > np.pi - AGREES).all())
    # Origami's colours mean a flat fold. But creases that all have one sense, and run several ways, may be a carton's.
    is_one_way = (length(cross(unit(edges[chosen]), unit(edges[chosen][0]))) < AGREES).all()
    is_flat = is_flat_pattern(sheet, wanted)
    if angles.any() and not is_flat and not angles[chosen].all():
        is_flat = is_flat_pattern(sheet, replace(wanted, chosen=angles != 0))
    if (is_flat and angles.any()) or (
        folds_flat and (is_one_way or np.ptp(senses[chosen])) and not _has_gussets(sheet, wanted)
    ):
        return None
    if sheet.pattern.parts(~chosen).max() > MAX_STEPS:
        if is_flat or angles.any():
            return None
        raise FlatworkError(Message("These edges would pass the limit of {:,} steps.", MAX_STEPS))
    found = whole_plan(sheet, chosen, senses, before.thickness)
    if is_flat and (found is None or found.stuck.any()):
        return None
    if found is None and not senses[chosen].any():
        raise FlatworkError("These creases make no carton and no flat pattern. Give them angles, or select fewer.")
    if found is None or angles[found.stuck].any():
        return None
    if folds_flat:
        return None if found.stuck.any() or found.left_flat or any(own.is_guess for own in found.steps) else found
    return found if (np.abs(found.angles - angles)[angles != 0] < AGREES).all() else None


def _has_gussets(sheet: Sheet, wanted: Choice) -> bool:
    """Whether they are all that keeps it from being a tree. Their middles have the other sense than a carton's."""
    hinges = Hinges.of(sheet.creased(wanted.chosen)[0], 0)
    rings = hinges.count - hinges.sheet.count + 1
    return rings > 0 and len(gussets_of(hinges, np.ones(hinges.count, bool)).hinges) == rings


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
        "Creases that cannot turn by themselves stay flat, such as curved ones." * bool(is_stuck),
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
