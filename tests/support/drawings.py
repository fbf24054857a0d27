"""Comparing a drawing's paths with the lines that another library finds."""

import numpy as np
import shapely

# Both sides flatten curves, and the reader's steps are found from samples.
TOLERANCE = 5e-5


def rows(drawing):
    return [path.points.tolist() for path in drawing.paths]


def assert_same_lines(drawing, expected):
    """Each path has the ends of its expected (N, 2) line, and neither strays from the other."""
    expected = [np.array(line, float) for line in expected]
    assert len(drawing.paths) == len(expected)
    size = np.ptp(np.concatenate(expected), axis=0).max()
    for path, line in zip(drawing.paths, expected):
        np.testing.assert_allclose(path.points[[0, -1]], line[[0, -1]], rtol=0, atol=1e-6 * size)
        for points, other in ((path.points, line), (line, path.points)):
            assert shapely.distance(shapely.points(points), shapely.LineString(other)).max() < TOLERANCE * size
