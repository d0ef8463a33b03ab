"""The cases that define the product. They are few and small, so they also run with the JIT off."""

import json
from pathlib import Path

import pytest

import collision_checker as cc

from .common import BROADPHASES

CASES = json.loads((Path(__file__).parents[1] / "cases.json").read_text())


@pytest.mark.parametrize("broadphase", BROADPHASES)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, broadphase):
    scene = cc.Scene([cc.polygon(**obstacle) for obstacle in case["obstacles"]], broadphase=broadphase)
    checker, expect = cc.Checker(scene, cc.polygon(**case["footprint"])), case["expect"]
    plain, measured = (
        checker.check_path(case["path"], **case["options"], clearance=on) for on in (False, True)
    )
    for result in (plain, measured):
        assert result.status.name == expect["status"]
        assert result.proved
        if "segment" in expect:
            early = expect["segment"] + expect["fraction"] - result.segment - result.fraction
            assert 0 <= early <= 0.001
    if "clearance" in expect:
        assert measured.clearance == pytest.approx(expect["clearance"], abs=0.001)
