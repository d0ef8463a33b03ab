import json

import numpy as np
import pytest

from collision_checker.io.footprints import parse_footprint

from .mutation import mutations

TRIANGLE = [[1.0, 0.0], [-0.5, 0.25], [-0.5, -0.25]]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(TRIANGLE),
        json.dumps(TRIANGLE, indent=2),
        "[[1 0] [-.5 .25] [-.5 -.25]]",
        "[[+1., 0,], [-5e-1,,2.5E-1],\t[-00.5, -0.25],]",
        " [[1,0][-.5+.25][-.5-.25]] ",
        "[[1, 0]], [[-0.5, 0.25], [-0.5, -0.25]]",
    ],
)
def test_reads_what_nav2_reads(text):
    assert parse_footprint(text).tolist() == TRIANGLE


@pytest.mark.parametrize("text", ["", "[]", " [ ] "])
def test_empty_means_no_points(text):
    assert parse_footprint(text).shape == (0, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1, 2], [3, 4]]", "unexpected '1' at character 2"),
        ("[[1, 0], [0, 1], [0, 0]", "closing ] is missing"),
        ("[[1, 0], [0, 1], [0, 0]]]", "unexpected ']'"),
        ("[[[1, 0], [0, 1], [0, 0]]]", r"unexpected '\['"),
        ("[[1, 0], [0, 1]]", "at least 3 points"),
        ("[[1, 0], [0,5, 1], [0, 0]]", "point 2 has 3 numbers"),
        ("[[1, 0], [], [0, 0]]", "point 2 has 0 numbers"),
        ("[[1, 0], [nan, 1], [0, 0]]", "unexpected 'nan'"),
        ("[[1, 0], [1.2.3], [0, 0]]", "unexpected '1.2.3'"),
        ("[[1, 0], [1e999, 1], [0, 0]]", "point 2 is too large"),
        ("[(1, 0), (0, 1), (0, 0)]", r"unexpected '\(1'"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_footprint(text)


def test_damaged_text_is_refused_or_gives_a_polygon():
    accepted = 0
    for data in mutations(json.dumps(TRIANGLE).encode(), 3000):
        try:
            points = parse_footprint(data.decode("latin-1"))
        except ValueError as error:
            assert str(error).startswith("footprint: ") and str(error).isprintable()
        else:
            accepted += 1
            assert len(points) in (0, 3) and np.isfinite(points).all()
    assert accepted > 100
