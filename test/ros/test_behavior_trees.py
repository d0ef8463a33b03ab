"""The behaviour trees, as they are installed."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from ament_index_python.packages import get_package_share_directory


@pytest.fixture(params=[("humble", "IsPathValid"), ("jazzy", "IsPathValid"), ("lyrical", "ValidatePath")])
def installed(request):
    distribution, check = request.param
    folder = Path(get_package_share_directory("collision_checker"), "launch", "behavior_trees")
    return ElementTree.parse(folder / f"{distribution}.xml"), check


def test_each_plan_is_checked_before_the_controller_gets_it(installed):
    tree, check = installed
    steps = [node.tag for node in tree.iter() if node.tag in ("ComputePathToPose", check, "FollowPath")]
    assert steps == ["ComputePathToPose", check, check, "FollowPath", "ComputePathToPose", check]


def test_a_refusal_is_met_by_waiting_and_planning_not_by_wiping_a_costmap(installed):
    tree, _ = installed
    _, recovery = tree.find(".//*[@name='StopAndReplan']")
    tags = {node.tag for node in recovery.iter()}
    assert {"Wait", "ComputePathToPose"} <= tags and "ClearEntireCostmap" not in tags
