"""launch/nav2.yaml beside what a stock Nav2 robot sends."""

import math

import numpy as np
import pytest
from PIL import Image

from .. import oracle
from ..pages import ROOT
from . import messages
from .harness import COLLISION, FREE, LATCHED
from .navfn_plans import STOCK_RADIUS, Costmap, distances, published_footprint

IsPathValid = pytest.importorskip("nav2_msgs.srv").IsPathValid

RESOLUTION = 0.05
ODOM = (1.0, -2.0, math.pi / 2)


def in_odom(points):
    x, y = (np.asarray(points) - ODOM[:2]).T
    return np.column_stack([y, -x])


def start_beside_robot(start_node, costmap, place, **costmap_options):
    """The test sends each message once, so nothing expires."""
    never = {"timeout": 0.0}
    node = start_node(
        params_file=ROOT / "launch" / "nav2.yaml",
        tf=True,
        source_timeout=0.0,
        global_costmap=never | costmap_options,
        local_costmap=never,
    )
    node.set_transform("map", "odom", ODOM)
    node.set_transform("odom", "base_link", (*in_odom([place])[0], -ODOM[2]))
    footprint = in_odom(published_footprint(STOCK_RADIUS) + place)
    node.publish("local_costmap/published_footprint", messages.polygon(footprint, "odom"))
    node.publish("global_costmap/costmap", messages.grid(costmap, RESOLUTION), LATCHED)
    send_window(node, place, np.zeros((60, 60)))
    node.until(lambda: node.check_path([(*place, 0)]).status == FREE)
    return node


def send_window(node, place, cells):
    corner = (*(in_odom([place])[0] - 1.5), 0)
    node.publish("local_costmap/costmap", messages.grid(cells, RESOLUTION, corner, "odom"), LATCHED)


def test_a_plan_is_valid_until_the_local_costmap_sees_something_ahead(start_node):
    cells = np.zeros((80, 200))
    cells[:, 150:] = -1
    cells[38:42, 18:22] = 100  # on the plan, but behind the robot
    node = start_beside_robot(start_node, cells, (3.0, 2.0))
    poses = np.linspace((0.5, 2.0, 0), (9.0, 2.5, 0), 341)
    request = IsPathValid.Request(path=messages.path(poses))

    result = node.plan(poses)
    assert (result.status, result.heading) == (FREE, "tangent")
    assert node.call("is_path_valid", IsPathValid, request).is_valid

    window = np.zeros((60, 60))
    window[10, 34] = 100  # at (3.975, 2.225) in the map
    send_window(node, (3.0, 2.0), window)
    result = node.result(status=COLLISION, source="local_costmap")
    assert (result.point.x, result.point.y) == pytest.approx((3.975, 2.225), abs=1e-3)
    response = node.call("is_path_valid", IsPathValid, request)
    assert not response.is_valid
    assert poses[response.invalid_pose_indices[0], 0] == pytest.approx(3.975 - 0.23, abs=0.04)


def test_navfn_plans_through_the_depots_narrowest_gaps(start_node, shared_data):
    """With -s this prints the table of docs/nav2.md."""
    occupied = np.array(Image.open(shared_data / "nav2_maps" / "depot.pgm"))[::-1] <= 0.35 * 255
    centres = (np.argwhere(occupied)[:, ::-1] + 0.5) * RESOLUTION
    distance = distances(occupied, RESOLUTION)
    stock = Costmap(distance, RESOLUTION, STOCK_RADIUS)
    gaps = stock.narrowest_gaps(20)
    shipped = start_beside_robot(start_node, stock.published(), (3.0, 7.0))
    exact = start_beside_robot(start_node, stock.published(), (3.0, 7.0), cell_shape="square")

    def rejected(node, footprint, plan):
        response = node.check_paths([plan], footprint=[str(footprint.tolist())])
        (status,) = response.status
        assert status in (FREE, COLLISION), response.reason
        if status == COLLISION and node is shipped:
            cell = oracle.Region([centres[np.hypot(*(centres - response.point).T).argmin()]])
            assert oracle.gaps_at(oracle.Region(footprint), [cell], np.array([response.pose]))[0] < 2e-4
        return status == COLLISION

    table = {}
    for spare in (None, 0.05, 0.03, 0.01):
        rows = []
        for gap in gaps:
            costmap = stock if spare is None else Costmap(distance, RESOLUTION, gap.half_width - spare)
            for plan in costmap.plans_through(gap):
                centred = plan + (RESOLUTION / 2, RESOLUTION / 2, 0)
                trials = ((shipped, plan), (shipped, centred), (exact, plan))
                rows.append([1, *(rejected(node, costmap.footprint, poses) for node, poses in trials)])
        table[spare] = np.sum(rows, axis=0).tolist()
    print(f"\ngaps of {2 * gaps[0].half_width:.2f} to {2 * gaps[-1].half_width:.2f} m")
    print("metres to spare: plans; rejected as shipped, when moved half a cell, with square cells")
    print(*(f"{spare or 'stock robot'}: {counts}" for spare, counts in table.items()), sep="\n")

    assert table[None] == [40, 0, 0, 0]
    _, as_shipped, when_centred, with_squares = table[0.03]
    assert when_centred < as_shipped / 4 and as_shipped < with_squares
