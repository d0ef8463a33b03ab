"""The manual's examples that need a running node. test_client.py has the planner's."""

import re

import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from collision_checker.srv import CheckPath

from ..pages import ROOT, blocks
from .messages import obstacle, obstacles

PARAMETER_FILES = {
    f"{page}:{block.line}": block.text
    for page in ("robot.md", "node.md", "sources.md")
    for block in blocks(ROOT / "docs" / page)
    if block.language == "yaml"
}


@pytest.mark.parametrize("text", PARAMETER_FILES.values(), ids=PARAMETER_FILES.keys())
def test_the_node_takes_every_parameter_of_an_example(start_node, tmp_path, text):
    (tmp_path / "example.yaml").write_text(text)
    node = start_node(params_file=tmp_path / "example.yaml")
    (section,) = yaml.safe_load(text).values()
    assert f"against {', '.join(section['ros__parameters']['sources'])}" in node.log
    assert "misspelt" not in node.log


def test_the_example_request_overrides_the_margin(start_node):
    example = re.search(r'srv/CheckPath \\\n *"(.*)"', (ROOT / "docs" / "node.md").read_text())
    fields = yaml.safe_load(example[1])
    path = Path(poses=[PoseStamped() for _ in fields["path"]["poses"]])
    path.poses[1].pose.position.x = fields["path"]["poses"][1]["pose"]["position"]["x"]
    node = start_node(robot_radius=0.3, source_timeout=0)
    node.publish("obstacles", obstacles(obstacle([(1.0, 0.35)])))
    assert node.check_path(path).free
    assert not node.call(
        "~/check_path", CheckPath, CheckPath.Request(path=path, margin=fields["margin"])
    ).result.free
