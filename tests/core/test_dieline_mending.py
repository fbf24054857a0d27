"""Mending a dieline's lines, against the panels that they were drawn from."""

import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork.core.dieline.blank import Unmendable, blank_of
from flatwork.core.dieline.graph import Lines
from flatwork.core.dieline.words import role_named
from flatwork.core.fold.diagram import CUT, UNASSIGNED, matching_edges
from flatwork.core.fold.panels import unfolded
from support.dielines import KINDS, closed, rectangle, tuck_end

OUTLINE, WINDOW, CREASE = closed(rectangle(60, 40)), closed(rectangle(10, 10, 10, 10)), [(30, 0), (30, 40)]


def mended(cuts, creases, gap=3, piece=0):
    paths = [np.array(path, float) for path in [*cuts, *creases]]
    return blank_of(Lines.of(paths, [CUT] * len(cuts) + [UNASSIGNED] * len(creases), [0.0] * len(paths)), gap, piece)


def panels_of(blank):
    """The areas of the mesh's panels, and how many pairs of them share a crease."""
    diagram = blank.diagram()
    mesh = diagram.mesh
    sheet = unfolded(
        mesh,
        matching_edges(np.column_stack([mesh.corners, mesh.ends]), diagram.edges),
        None,
        diagram.assignments == UNASSIGNED,
    )
    assert all(shapely.Polygon(mesh.vertices[ring, :2]).is_valid for ring in np.split(mesh.corners, mesh.starts[1:-1]))
    return sorted(sheet.area), len({frozenset(pair) for pair in zip(*(side.tolist() for side in sheet.creases[1:]))})


def spoilt(segments, random, shortest, longest):
    """Shuffled and turned round, with each end moved along its line by some length between these."""
    along = segments[:, 1] - segments[:, 0]
    lengths = np.linalg.norm(along, axis=1, keepdims=True)
    moves = random.uniform(shortest, longest, (len(segments), 2, 1)) * (random.random((len(segments), 2, 1)) < 0.3)
    result = segments + np.maximum(moves, -lengths[:, None] / 4) * (along / lengths)[:, None] * [[-1], [1]]
    return [own[:: random.choice([1, -1])] for own in random.permutation(result)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("window", "roll end")])
def test_lines_that_miss_overshoot_and_repeat_give_the_panels_that_were_meant(kind, seed):
    dieline, random = KINDS[kind](), np.random.default_rng(seed)
    cuts, creases = spoilt(dieline.cuts(), random, -0.2, 0.1), spoilt(np.array(dieline.creases), random, -0.3, 0.3)
    turn = np.exp(1j * random.uniform(0, 7))
    placed = [
        [(np.array(own) @ [1, 1j] * turn + 5000).view(float).reshape(-1, 2) for own in lines]
        for lines in (cuts + cuts[:5], creases)
    ]
    areas, hinges = panels_of(mended(*placed))
    areas = [area for area in areas if area > 1]
    assert areas == approx(sorted(shapely.Polygon(ring).area for ring in dieline.panels.values()), rel=0.03)
    assert hinges - len(dieline.creases) == len(panels_of(mended(*placed))[0]) - len(areas)


def test_closing_a_gap_moves_no_crease():
    blank = mended([[(30.5, 0), (60, 0), (60, 40), (30.04, 40)], [(29.99, 40), (0, 40), (0, 0), (28, 0)]], [CREASE])
    assert set(blank.graph.lines.segments[blank.graph.lines.is_crease][..., 0].ravel()) == {30}
    assert (blank.area, blank.mends.widest_gap) == approx((2400, 2))


@pytest.mark.parametrize(
    ("cuts", "creases", "areas", "mend"),
    [
        ([OUTLINE, OUTLINE, WINDOW], [CREASE], [1100, 1200], "doubled"),
        ([OUTLINE], [CREASE, [(30.004, 40), (30.004, 0)]], [1200, 1200], None),
        ([OUTLINE], [[(30, -9), (30, 41)]], [1200, 1200], "trimmed"),
        ([OUTLINE], [[(30, 2), (30, 38)]], [1200, 1200], "drawn_on"),
        ([OUTLINE], [[(30, y), (30, y + 3)] for y in range(1, 40, 5)], [1200, 1200], "drawn_on"),
        ([OUTLINE], [CREASE, [(45, 10), (45, 30)]], [1200, 1200], "idle"),
        ([OUTLINE, [*WINDOW[:-1], (10, 11)]], [CREASE], [1100, 1200], "gaps"),
        ([OUTLINE, closed(rectangle(40, 32, 10, 4))], [CREASE], [560, 560], None),
        ([OUTLINE, closed(rectangle(66, 46, -3, -3))], [CREASE], [1200, 1200], None),
        ([OUTLINE, closed(rectangle(5, 5, 70))], [CREASE], [1200, 1200], "other_pieces"),
        ([OUTLINE, closed(rectangle(10, 10, 10))], [CREASE], [1100, 1200], None),
        ([OUTLINE[:-1]], [CREASE, OUTLINE[-2:]], [1200, 1200], None),
        ([closed(rectangle(30, 40)), closed(rectangle(30, 40, 30))], [CREASE], [1200, 1200], None),
        ([OUTLINE, *([(10, y), (10, y + 3)] for y in range(1, 40, 5))], [CREASE], [1200, 1200], None),
        ([OUTLINE, [(30, 10), (30, 20)]], [CREASE], [1200, 1200], None),
        ([OUTLINE, [*WINDOW[:-1], (10, 14)]], [CREASE], [1200, 1200], "open_loops"),
        ([OUTLINE, [(20, 10), (10, 10), (10, 20), (20, 20)]], [[(20, 10), (20, 20)]], [100, 2300], None),
    ],
    ids=[
        "an outline drawn twice",
        "a crease drawn twice, nearly",
        "a crease that overshoots",
        "a crease that stops short",
        "a crease in separate dashes",
        "a crease that parts nothing",
        "a window with a gap",
        "a window across the crease",
        "a bleed",
        "a piece beside the blank",
        "a notch drawn over the outline",
        "an outline that a crease closes",
        "panels drawn one by one",
        "a perforation",
        "a slit in a crease",
        "a window with too wide a gap",
        "a tongue",
    ],
)
def test_each_fault_is_mended_and_counted(cuts, creases, areas, mend):
    blank = mended(cuts, creases)
    assert panels_of(blank) == (approx(areas, abs=0.5), 1)
    assert mend is None or getattr(blank.mends, mend) > 0


def test_a_slit_that_stops_short_still_parts_its_flaps():
    slits = [[(30, 0), (30, 9)], [(30, 40), (30, 31)]]
    creases = [[(0, 10), (60, 10)], [(0, 30), (60, 30)], [(30, 10), (30, 30)]]
    assert panels_of(mended([OUTLINE, *slits], creases)) == (approx([300] * 4 + [600] * 2), 5)


def test_a_crease_that_runs_on_past_a_flap_does_not_tie_it_to_the_next_wall():
    creases = [[(0, 30), (30, 30)], [(30, 28), (60, 28)], [(30, 0), (30, 30)]]
    assert panels_of(mended([OUTLINE, [(30, 40), (30, 30)]], creases)) == (approx([300, 360, 840, 900]), 3)


def test_any_side_that_is_missing_from_a_carton_is_refused_and_marked():
    dieline = tuck_end()
    cuts = dieline.cuts()
    long = np.flatnonzero(np.linalg.norm(cuts[:, 1] - cuts[:, 0], axis=1) > 10)
    for missing in long:
        with pytest.raises(Unmendable, match=r"no closed outline|fragments") as refusal:
            mended(np.delete(cuts, missing, axis=0), dieline.creases, gap=2)
        assert len(refusal.value.where)
    assert len(long) > 20


def test_a_wide_gap_is_marked_at_its_ends_and_closed_when_asked():
    cuts = [[(50, 0), (60, 0), (60, 40), (0, 40), (0, 0), (40, 0)]]
    with pytest.raises(Unmendable, match="no closed outline") as refusal:
        mended(cuts, [CREASE])
    assert sorted(refusal.value.where[:, 0].tolist()) == [[40, 0], [50, 0]]
    assert mended(cuts, [CREASE], gap=11).area == approx(2400)


def test_a_gap_beyond_a_slit_lock_is_refused():
    """The flap's cuts do not touch its crease."""
    locks = [[(0, 30), (6, 30), (6, 29)], [(60, 30), (54, 30), (54, 29)]]
    cuts = [[(35, 40), (60, 40), (60, 0), (0, 0), (0, 40), (25, 40)], *locks]
    with pytest.raises(Unmendable, match="no closed outline"):
        mended(cuts, [[(6, 29.5), (54, 29.5)], [(0, 10), (60, 10)]])


def test_a_flap_that_is_cut_off_is_a_fragment():
    with pytest.raises(Unmendable, match="2 fragments") as refusal:
        mended([OUTLINE, [(50, 0), (50, 40)]], [CREASE])
    assert refusal.value.where[..., 0].min() == 50


def test_blanks_side_by_side_count_from_the_largest():
    lines = [OUTLINE, closed(rectangle(80, 40, 70))], [CREASE, [(90, 0), (90, 40)]]
    assert [mended(*lines, piece=piece).area for piece in (0, 1, None)] == approx([3200, 2400, 5600])


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("CUT", ["CutContour", "layer-CUT", "thru-cut", "cut2", "TRIM_LINE", "Stanzen", "Découpe", "切割線"]),
        ("CREASE", ["CreaseLine", "folds", "FOLD_LINES", "score", "Cut-Crease", "Rillung", "压痕", "half_cut"]),
        ("IGNORE", ["Bleed Outline", "GlueArea", "fold labels", "Dimensions", "DEFPOINTS"]),
        (None, ["Dieline", "Layer_1", "1", "glue flap", "folder", "execute", "unfold"]),
    ],
)
def test_names_tell_roles(role, names):
    assert [role_named((name,)) for name in names] == [role] * len(names)
