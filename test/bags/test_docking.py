"""`replay` with a source's own footprint, and with a zone."""

import pytest

pytest.importorskip("rosbags")

from . import guarded
from .recording import PARAMETERS, POST, drive

SCAN = "topic: scan"


def test_a_sources_footprint_and_zone_count(record, params, run_json):
    own = (
        f'{SCAN}, footprint: "[[0.1, 0.5], [-0.1, 0.5], [-0.1, -0.5], [0.1, -0.5]]", exclusion_zones: [gate]'
    )
    gate = '    gate: {frame_id: map, points: "[[2.9, -0.1], [3.1, -0.1], [3, 0.2]]", enabled: %s}\n'
    bag = record(drive())
    for is_enabled in (False, True):
        params.write_text(PARAMETERS.replace(SCAN, own) + gate % is_enabled)
        status, checks, _ = run_json(bag, params)
        assert status == (not is_enabled)
        assert min(check["robot_clearance"] for check in checks) == pytest.approx(POST.imag - 0.5, abs=1e-5)


def test_the_guard_is_tried_with_a_sources_footprint(record, params, run):
    bag = record(guarded.drive(wall=4.5), types=guarded.TOPICS)
    boom = '    scan: {footprint: "[[2.2, 0.1], [0, 0.1], [0, -0.1], [2.2, -0.1]]"}\n'
    for more, expected in (("", 0), (boom, 1)):
        params.write_text(guarded.PARAMETERS + more)
        assert run(bag, params, "--guard")[0] == expected
