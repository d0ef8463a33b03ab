"""Both nodes under a lifecycle manager, whose part the test plays."""

from bond.msg import Status
from geometry_msgs.msg import Twist
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from collision_checker.msg import GuardState, PathResult

from . import messages
from .harness import FREE, UNKNOWN
from .test_guard import NEVER_STALE, assert_stops, drive, start_guard  # noqa: F401

AISLE = [(0, 0, 0), (5, 0, 0)]


def change(node, *transitions):
    for name in transitions:
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        assert node.call("~/change_state", ChangeState, ChangeState.Request(transition=transition)).success


def test_the_checker_is_free_only_while_active_and_keeps_its_bond(start_node):
    node = start_node(robot_radius=0.3, source_timeout=0.0, autostart=False)
    beats = node.listen("bond", Status)
    node.publish("obstacles", messages.obstacles())
    assert node.plan(AISLE).reason_code == PathResult.REASON_SHUTDOWN
    assert node.check_path(AISLE).status == UNKNOWN and not beats

    change(node, "configure", "activate")
    node.result(status=FREE)
    node.until(lambda: len(beats) > 2)
    assert {(beat.id, beat.active) for beat in beats} == {("collision_checker", True)}

    change(node, "deactivate")
    assert "inactive" in node.result(status=UNKNOWN).reason
    node.until(lambda: not beats[-1].active)

    change(node, "cleanup", "configure", "activate")
    node.until(lambda: beats[-1].active)
    assert beats[-1].instance_id != beats[0].instance_id and node.check_path(AISLE).status == FREE


def test_the_guard_sends_zero_unless_active(start_guard):  # noqa: F811
    guard = start_guard(autostart=False, **NEVER_STALE)
    guard.sense(10.0)
    guard.until(lambda: guard.command(1.0) or guard.sent)
    assert_stops(guard, GuardState.REASON_SHUTDOWN, "inactive")
    assert all(twist == Twist() for twist in guard.sent)

    change(guard, "configure", "activate")
    drive(guard, 10.1)
    change(guard, "deactivate")
    assert_stops(guard, GuardState.REASON_SHUTDOWN, "inactive")
