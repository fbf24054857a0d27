"""Where a picture lies on a disc, against pictures that NumPy turns and trims."""

import numpy as np
import pytest

from flatwork.core.disc.mapping import Placement, Sprite, apply, to_image, to_sprite

PICTURE = np.arange(1, 16).reshape(3, 5)  # from the top left, as in a file
# What a viewer does to a stored picture, by the EXIF standard.
SHOWN = {
    1: lambda stored: stored,
    2: np.fliplr,
    3: lambda stored: np.rot90(stored, 2),
    4: np.flipud,
    5: np.transpose,
    6: lambda stored: np.rot90(stored, -1),
    7: lambda stored: np.rot90(stored, 2).T,
    8: np.rot90,
}


def seen_through(matrix, image, shape):
    """The image at the texel centres of a unit square of this many rows and columns."""
    row, column = np.indices(shape) + 0.5
    u, v = np.moveaxis(apply(matrix, np.stack([column / shape[1], 1 - row / shape[0]], axis=-1)), -1, 0)
    return image[((1 - v) * image.shape[0]).astype(int), (u * image.shape[1]).astype(int)]


@pytest.mark.parametrize("orientation", SHOWN)
def test_a_photo_is_shown_as_its_exif_orientation_says(orientation):
    upright = SHOWN[orientation](PICTURE)
    size = upright.shape[::-1]
    matrix = to_image(Sprite(0, 0, *size), size, 0, orientation)
    assert np.array_equal(seen_through(matrix, PICTURE, upright.shape), upright)


@pytest.mark.parametrize("rotated", [False, True])
def test_a_sprite_is_found_upright_in_its_atlas(rotated):
    atlas = np.pad(np.rot90(PICTURE, -1) if rotated else PICTURE, ((2, 7), (4, 1)))
    matrix = to_image(Sprite(4, 2, 5, 3, rotated), atlas.shape[::-1], 0)
    assert np.array_equal(seen_through(matrix, atlas, PICTURE.shape), PICTURE)


def test_an_inset_keeps_clear_of_the_neighbours():
    corners = apply(to_image(Sprite(10, 20, 30, 40), (100, 100), 0.5), np.array([(0, 0), (1, 1)]))
    assert np.allclose(corners * 100, [(10.5, 40.5), (39.5, 79.5)])


def test_a_sprite_of_one_pixel_keeps_a_map_that_can_be_undone():
    assert np.linalg.det(to_image(Sprite(3, 3, 1, 1), (8, 8), 0.5)) > 0


@pytest.mark.parametrize(("fit", "corner"), [("COVER", (6, 3)), ("CONTAIN", (3, 1.5)), ("STRETCH", (3, 3))])
def test_the_fit_puts_the_corner_of_a_wide_picture(fit, corner):
    matrix = to_sprite(Placement(fit=fit), Sprite(0, 0, 200, 100), 3)
    assert np.allclose(apply(matrix, np.array([(0, 0), corner])), [(0.5, 0.5), (1, 1)])


def test_a_picture_is_zoomed_and_turned_about_its_panned_centre():
    matrix = to_sprite(Placement(pan=(0.5, 0.25), zoom=2, rotation=np.pi / 2), Sprite(0, 0, 9, 9), 2)
    centre, right_edge = (2, 1), (2, 5)
    assert np.allclose(apply(matrix, np.array([centre, right_edge])), [(0.5, 0.5), (1, 0.5)])


def test_a_trimmed_sprite_is_fitted_by_its_full_size():
    matrix = to_sprite(Placement(), Sprite(0, 0, 6, 4, margins=(1, 2, 3, 4)), 5)  # so a pixel is one unit
    assert np.allclose(apply(matrix, np.array([(-4, -1), (2, 3)])), [(0, 0), (1, 1)])
