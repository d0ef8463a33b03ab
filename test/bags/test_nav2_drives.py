"""launch/nav2.yaml on recorded drives of a real Nav2, whose true outcomes are known."""

import pytest

from collision_checker import Status
from collision_checker.io.parameters import read_parameters
from collision_checker.monitor.clock import SECOND
from collision_checker.replay.checker import NODE, replay

from ..nav2.stock import PURE_PURSUIT
from ..pages import ROOT

highlevel = pytest.importorskip("rosbags.highlevel")


class Drive:
    """Times are in seconds from the start of the bag."""

    def __init__(self, folder):
        from collision_checker.io.bags import open_bag

        with open_bag(folder) as bag:
            self._checks = list(replay(bag, read_parameters(ROOT / "launch" / "nav2.yaml", NODE)))
        self.plans, self.disc, self.arrival, last = [], None, None, None
        with highlevel.AnyReader([folder]) as reader:
            for connection, time, data in reader.messages():
                seconds = (time - reader.start_time) / SECOND
                if connection.topic == "/plan":
                    self.plans.append(seconds)
                elif connection.topic == "/sim/discs":
                    self.disc = seconds
                elif connection.topic == "/sim/truth":
                    pose = reader.deserialize(data, connection.msgtype).data[1:].round(4).tolist()
                    self.arrival, last = self.arrival if pose == last else seconds, pose

    def statuses(self, start=0.0, end=1e9):
        statuses = [check.verdict.status for check in self._checks if start <= check.bag_time <= end]
        assert statuses
        return statuses


@pytest.fixture
def drive(shared_data):
    return lambda name: Drive(shared_data / "nav2_drives" / name)


@pytest.mark.parametrize(
    "name", ["round_aisle_free", "round_goal_near_pallet", "long_wall_false_stop", "long_aisle_false_stop"]
)
def test_a_safe_drive_is_never_stopped(drive, name):
    safe = drive(name)
    assert set(safe.statuses(safe.plans[0], safe.arrival)) == {Status.FREE}


@pytest.mark.parametrize("name", ["round_drop_replan", "round_drop_standing", "round_other_plan"])
def test_a_disc_on_the_driven_path_is_soon_a_collision(drive, name):
    blocked = drive(name)
    assert Status.COLLISION not in blocked.statuses(0, blocked.disc)
    assert Status.COLLISION in blocked.statuses(blocked.disc, blocked.disc + 0.9)


def test_the_way_round_the_disc_is_free(drive):
    replanned = drive("round_drop_replan")
    assert set(replanned.statuses(replanned.plans[1], replanned.arrival)) == {Status.FREE}


def test_a_path_that_only_the_controller_has_is_checked(drive):
    assert set(drive("round_follow_path_only").statuses(8.3)) == {Status.COLLISION}


def test_a_half_turn_into_a_rack_is_a_collision_from_its_plan_on(drive):
    contact = drive("long_half_turn_contact")
    assert set(contact.statuses(contact.plans[0], contact.arrival)) == {Status.COLLISION}
    assert Status.FREE not in contact.statuses()


def test_a_late_start_with_no_get_costmap_is_never_free(drive):
    assert set(drive("round_updates").statuses()) == {Status.UNKNOWN}


@pytest.mark.parametrize(
    ("name", "collides"), [("round_goal_near_pallet", False), ("round_drop_replan", True)]
)
def test_replay_is_set_up_from_nav2s_file(shared_data, tmp_path, run, name, collides):
    (file := tmp_path / "nav2.yaml").write_text(
        "local_costmap: {local_costmap: {ros__parameters: {robot_radius: 0.22}}}\n"
        f"controller_server: {{ros__parameters: {{FollowPath: {{plugin: '{PURE_PURSUIT}'}}}}}}\n"
    )
    out = run(shared_data / "nav2_drives" / name, file)[1]
    assert "stops within 0.2 m" in out and (" 0 COLLISION" not in out) == collides
