"""Numbers from the unit tests of dyn4j, JTS, Parry and Box2D."""

import json

import numpy as np
import pytest

import collision_checker as cc

UNBOUNDED = 100.0
"""Seconds, for a motion that has no end."""


@pytest.fixture(scope="module")
def cases(shared_data):
    return json.loads((shared_data / "peer_cases.json").read_text())


def shape_of(body):
    shape = body["shape"]
    points, radius = shape.get("vertices", [(0, 0)]), shape.get("radius", 0.0)
    if shape["type"] == "polyline":
        return cc.polyline(points, radius)
    return cc.polygon(points, shape.get("holes", ()), radius)


def placed(case):
    return [shape_of(case[name]).at(case[name]["pose"]) for name in "ab"]


def check_overlap(case, expected, tolerance):
    assert (cc.distance(*placed(case)).distance <= 0) == expected["collides"]


def check_distance(case, expected, tolerance):
    a, b = placed(case)
    found = cc.distance(a, b)
    assert max(found.distance, 0) == pytest.approx(expected["distance"], abs=tolerance)
    if "normal" in expected:
        assert found.normal == pytest.approx(expected["normal"], abs=tolerance)
    if "point_a" in expected and expected["distance"] > 0:
        witnesses = np.array([found.point_a, found.point_b])
        if not np.allclose(witnesses, [expected["point_a"], expected["point_b"]], rtol=0, atol=tolerance):
            # Only parallel sides have other witnesses, and then the points halfway to those serve too.
            halfway = (witnesses + [expected["point_a"], expected["point_b"]]) / 2
            for shape, point in zip((a, b), halfway):
                assert cc.distance(shape, [point]).distance == pytest.approx(0, abs=1e-7)
            assert np.hypot(*(halfway[1] - halfway[0])) == pytest.approx(found.distance, abs=1e-7)


def check_penetration(case, expected, tolerance):
    a, b = placed(case)
    found = cc.distance(a, b)
    assert -found.distance == pytest.approx(expected["depth"], abs=tolerance)
    # Symmetric cases have several normals, so ours is judged by what it does.
    parted = b.at((*(-found.distance * found.normal), 0))
    assert cc.distance(a, parted).distance == pytest.approx(0, abs=1e-9)


def check_toi(case, expected, tolerance):
    duration, arguments = case["t_max"] or UNBOUNDED, []
    for body in (case["a"], case["b"]):
        arguments += [shape_of(body), (body["pose"], body["pose"] + duration * np.array(body["velocity"]))]
    fraction = cc.time_of_impact(*arguments)
    assert (fraction is not None) == expected["hit"]
    if "toi" in expected:
        assert fraction * duration == pytest.approx(expected["toi"], abs=tolerance)


CHECKS = {
    "overlap": check_overlap,
    "distance": check_distance,
    "penetration": check_penetration,
    "toi": check_toi,
}


def test_every_case(cases):
    assert {case["kind"] for case in cases} == set(CHECKS)
    failures = []
    for case in cases:
        try:
            CHECKS[case["kind"]](case, case["expected"], max(case["tolerance"] or 0, 1e-7))
        except AssertionError as error:
            failures.append(f"{case['id']}: {error}")
    assert not failures, "\n".join(failures)
