"""The behaviour trees, as they are installed."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from ament_index_python.packages import get_package_share_directory

from ..nav2.stock import DISTRIBUTIONS, brought_up, stock

FOLDER = Path(get_package_share_directory("collision_checker"), "launch", "behavior_trees")
PLANNERS = {"to_pose": "ComputePathToPose", "through_poses": "ComputePathThroughPoses"}


class Tree:
    """The one that the bringup chooses."""

    def __init__(self, distribution, navigator, has_guard):
        changes = brought_up(stock(distribution), guard={} if has_guard else False).changes
        file = Path(changes["bt_navigator"][f"default_nav_{navigator}_bt_xml"])
        self.root = ElementTree.parse(FOLDER / file.name).getroot()
        self.distribution, self.navigator, self.has_guard = distribution, navigator, has_guard
        self.plan, self.check = (
            PLANNERS[navigator],
            "ValidatePath" if distribution == "lyrical" else "IsPathValid",
        )

    def named(self, name):
        return self.root.find(f".//*[@name='{name}']")


@pytest.fixture(
    params=[(name, navigator, guard) for name in DISTRIBUTIONS for navigator in PLANNERS for guard in (0, 1)],
    ids=str,
)
def tree(request):
    return Tree(*request.param)


def test_each_plan_is_checked_before_the_controller_gets_it(tree):
    steps = [
        node.tag for node in tree.root.iter() if node.tag in (*PLANNERS.values(), tree.check, "FollowPath")
    ]
    assert steps == [tree.plan, tree.check, tree.check, "FollowPath", tree.plan, tree.check]
    assert tree.root.get("main_tree_to_execute") == tree.root[0].get("ID")


def test_one_late_answer_cancels_nothing(tree):
    retried = tree.named("Drive").findall(f".//RetryUntilSuccessful[@num_attempts='2']/{tree.check}")
    assert retried == tree.named("Drive").findall(f".//{tree.check}")
    assert tree.distribution != "kilted" or all(int(node.get("server_timeout")) > 1000 for node in retried)


def test_a_refusal_is_met_by_waiting_and_planning_not_by_wiping_a_costmap(tree):
    _, recovery = tree.named("StopAndReplan")
    tags = {node.tag for node in recovery.iter()}
    assert {"Wait", tree.plan} <= tags and "ClearEntireCostmap" not in tags


def test_the_last_resort_has_the_guard_forget_if_there_is_one(tree):
    services = [node.get("service_name") for node in tree.named("LastResorts")[-1].iterfind("ForceSuccess/*")]
    assert ("velocity_guard/forget" in services) == tree.has_guard


def test_a_refused_goal_ends_soon_and_says_why(tree):
    rounds, seconds = (
        int(tree.named(name).get("number_of_retries")) for name in ("GetUnstuck", "AwaitFreePlan")
    )
    assert (
        rounds == 6 and (rounds + 1) * seconds < 20
    )  # a controller gets as many tries as in Nav2's own tree
    script = tree.named("AwaitFreePlan").find(f".//{tree.check}").get("_onFailure", "")
    no_valid_path = {"to_pose": 208, "through_poses": 308}[tree.navigator]
    assert (f"compute_path_error_code := {no_valid_path}" in script) == (tree.distribution > "humble")
    assert ("compute_path_error_msg := 'collision_checker" in script) == (tree.distribution > "jazzy")


def test_a_robot_that_cannot_back_up_drives_ahead_and_spins_only_if_guarded(tree):
    assert [node.tag for node in tree.named("MakeRoom")] == ["BackUp", "DriveOnHeading"]
    assert (tree.root.find(".//Spin") is not None) == tree.has_guard


def test_only_a_guarded_robot_keeps_to_its_last_plan(tree):
    scripts = [node.get("code") for node in tree.root.iter("Script")]
    assert ("is_guarded := true" in scripts) == (tree.has_guard and tree.distribution > "humble")
