"""Scans and clouds, through the running node."""

import math

import pytest
from sensor_msgs.msg import LaserScan, PointCloud2

from collision_checker.msg import PathResult

from ..simulation import wire
from . import messages
from .harness import BEST_EFFORT, COLLISION, FREE


def test_a_best_effort_scan_and_a_cloud_stop_a_plan_and_go_stale(start_node):
    scan, camera = {"type": "scan", "timeout": 1.0}, {"type": "pointcloud", "min_height": 0.1, "timeout": 0.0}
    node = start_node(tf=True, robot_radius=0.25, sources=["scan", "camera"], scan=scan, camera=camera)
    node.set_transform("map", "base_link", (1, 0, 0))
    node.set_transform("base_link", "laser", (0.5, 0, math.pi / 2))
    node.plan([(1, 0, 0), (5, 0, 0)])
    laser = node.publisher("scan", LaserScan, BEST_EFFORT)

    def result_with(ranges, **fields):
        seen = len(node.results)

        def find():
            laser.publish(wire.scan(messages.now(), "laser", ranges, -math.pi / 2, math.pi / 2))
            return [r for r in node.results[seen:] if all(getattr(r, k) == v for k, v in fields.items())]

        return node.until(find)[0]

    floor = (2, 0, 0.02)
    node.publish("camera", (PointCloud2, wire.cloud(0, "base_link", [floor])))
    hit = result_with([2.0, math.inf], status=COLLISION)
    assert (hit.source, hit.obstacle, hit.travelled) == ("scan", "beam 0", pytest.approx(2.25, abs=1e-3))
    assert result_with([math.inf, 2.0], status=FREE).clearance == pytest.approx(1.75, abs=1e-3)
    node.publish("camera", (PointCloud2, wire.cloud(0, "base_link", [floor, (1, 0, 0.5)])))
    assert result_with([math.inf, 2.0], status=COLLISION).source == "camera"
    node.result(reason_code=PathResult.REASON_STALE_DATA, source="scan")
