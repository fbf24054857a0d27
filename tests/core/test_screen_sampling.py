"""Reading a picture at UVs, against a padded picture under each filter's kernel."""

import numpy as np
import pytest

from flatwork.core.pick.sampling import filtered, texels

PICTURE = np.random.default_rng(0).random((3, 5))
UV = np.random.default_rng(1).uniform(-2, 3, (300, 2))
PADDING = {"REPEAT": "wrap", "MIRROR": "symmetric", "EXTEND": "edge", "CLIP": "constant"}
MARGIN = 15
# A texel's weight, by the distance to its centre.
KERNELS = {
    "Closest": lambda distance: 1.0 * (distance < 0.5),
    "Linear": lambda distance: np.maximum(1 - distance, 0),
    "Cubic": lambda distance: (np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6,
}


def convolved(interpolation, extension):
    def weights(shares, count):
        centres = np.arange(-MARGIN, count + MARGIN) + 0.5
        return KERNELS[interpolation](np.abs(shares[:, None] * count - centres))

    padded = np.pad(PICTURE, MARGIN, PADDING[extension])
    return ((weights(UV[:, 1], 3) @ padded) * weights(UV[:, 0], 5)).sum(axis=1)


@pytest.mark.parametrize("extension", PADDING)
@pytest.mark.parametrize("interpolation", KERNELS)
def test_a_filter_is_its_kernel_over_the_extended_picture(interpolation, extension):
    assert np.allclose(filtered(PICTURE, UV, interpolation, extension), convolved(interpolation, extension))


@pytest.mark.parametrize("extension", PADDING)
def test_the_texel_at_a_uv_is_the_closest_or_none(extension):
    column, row = texels(UV, (5, 3), extension).T
    shown = np.where((column < 0) | (row < 0), 0, PICTURE[row, column])
    assert np.allclose(shown, convolved("Closest", extension))


def test_a_huge_uv_reads_the_edge_of_an_extended_picture():
    uv = np.array([(1e300, -1e300)])
    assert texels(uv, (5, 3), "EXTEND").tolist() == [[4, 0]]
    assert filtered(PICTURE, uv, "Cubic", "EXTEND") == pytest.approx([PICTURE[0, 4]])
