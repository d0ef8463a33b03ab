"""Exclusion zones and bodies of several heights, in the running nodes."""

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import PointCloud2
from visualization_msgs.msg import MarkerArray

from collision_checker.msg import GuardState

from ..guard.test_docking import DOCKING, HEIGHTS
from ..simulation import wire
from . import messages
from .harness import COLLISION, FREE
from .test_guard import RunningGuard
from .test_markers import assert_valid_in_rviz, points_of


def test_the_guards_zone_and_margin_are_switched_while_it_runs(start_node, tmp_path):
    (tmp_path / "example.yaml").write_text(DOCKING)
    patient = {"odom_timeout": 1e6, "command_timeout": 1e6, "use_sim_time": True}
    guard = start_node(kind=RunningGuard, params_file=tmp_path / "example.yaml", tf=True, **patient)
    assert guard.set(**{"dock.points": "[[-0.1, 1], [0.1, 1], [0.1, -1], [-0.1, -1]]"}).successful
    guard.sense(10.0, wall=0.54)
    guard.command(1.0)
    guard.result(reason_code=GuardState.REASON_OBSTACLE, share=0.0)
    assert guard.diagnostic("zone dock").message == "off"

    assert guard.set(**{"dock.enabled": True}).successful
    assert "charger" in guard.diagnostic("zone dock", lambda status: "nothing" in status.message).message
    guard.set_transform("odom", "charger", (0.54, 0, 0), 10 * messages.SECOND)
    state = guard.result(reason_code=GuardState.REASON_UNSEEN)
    assert state.twist.linear.x == pytest.approx(0.085) and "zone 'dock'" in state.reason
    assert guard.diagnostic("zone dock", lambda status: status.message == "on").level == DiagnosticStatus.WARN
    arrays = guard.listen("~/markers", MarkerArray)
    assert_valid_in_rviz(array := guard.until(lambda: arrays)[0], "odom")
    outline = next(points_of(marker) for marker in array.markers if marker.ns == "exclusion_zones")
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx([0.44, -1, 0.64, 1], abs=1e-5)

    assert "dock.points" in guard.set(**{"dock.points": "[[0, 0]]"}).reason
    guard.sense(10.4, wall=0.65)  # and the charger's transform is stale
    guard.result(lambda state: state.share > 0, reason_code=GuardState.REASON_OBSTACLE)
    assert guard.set(margin=0.2).successful
    guard.result(reason_code=GuardState.REASON_OBSTACLE, share=0.0)


def test_the_checker_takes_one_cloud_for_two_bodies_and_a_zone_for_one(start_node, tmp_path):
    (tmp_path / "example.yaml").write_text(HEIGHTS)
    zone = {
        "mast.exclusion_zones": ["flap"],
        "flap.type": "circle",
        "flap.radius": 3.1,
        "flap.frame_id": "map",
    }
    node = start_node(params_file=tmp_path / "example.yaml", tf=True, source_timeout=0.0, **zone)
    node.set_transform("map", "base_link", (0, 0, 0))
    node.publish("points", (PointCloud2, wire.cloud(0, "base_link", [(3, 0.3, 1.5), (3, -2, 0.2)])))
    node.plan([(0, 0, 0), (5, 0, 0)])
    assert node.result(status=FREE).clearance == pytest.approx(0.15, abs=1e-3)
    paths = [[(0, y, 0), (5, y, 0)] for y in (0, 0.3, -1.7)]
    assert list(node.check_paths(paths, names=True).source)[1:] == ["mast", "chassis"]
    assert node.check_path(paths[1]).status == COLLISION
    assert node.set(**{"flap.enabled": True}).successful
    assert list(node.check_paths(paths).free) == [True, True, False]
