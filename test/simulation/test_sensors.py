"""What the monitor makes of each kind of reading."""

import math

import numpy as np
import pytest

import collision_checker as cc
from collision_checker.monitor.faults import Code
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.transform_buffer import TransformBuffer
from collision_checker.monitor.transforms import Transform3D
from collision_checker.scene import layers_of

from . import wire
from .world import SECOND, TICK

NOW = 100 * SECOND
INF, NAN = math.inf, math.nan
UPSIDE_DOWN = Transform3D(0, 0, 0.3, 1, 0, 0, 0)
TILTED_DOWN = Transform3D(0, 0, 1, 0, math.sin(math.pi / 12), 0, math.cos(math.pi / 12))  # by 30 degrees


def turned(x, y, yaw):
    return Transform3D(x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))


class Robot:
    def __init__(self, kind, mount=(0, 0, 0, 0, 0, 0, 1), node=(), **settings):
        given = {"robot_radius": 0.3, "sources": ["eye"], "eye.type": kind, **dict(node)}
        given |= {f"eye.{name}": value for name, value in settings.items()}
        self.monitor = Monitor(Parameters(given), TransformBuffer())
        self.link("base_link", "laser", mount)
        self.link("odom", "base_link", Transform3D())
        self.link("map", "odom", Transform3D())

    def link(self, parent, child, transform, stamp=0):
        data = wire.Writer().put("I", 1).header(stamp, parent).text(child).put("d", *transform).done()
        self.monitor.receive("/tf" if stamp else "/tf_static", data, NOW)

    def scan(self, ranges, angle_min=0.0, angle_increment=math.pi / 2, frame="laser", **fields):
        self.monitor.receive("eye", wire.scan(NOW, frame, ranges, angle_min, angle_increment, **fields), NOW)
        return self

    def range(self, reading, cone=0.5, limits=(0.1, 4.0), variance=()):
        writer = wire.Writer().header(NOW, "laser").put("B", 0).put("f", cone, *limits, reading, *variance)
        self.monitor.receive("eye", writer.done(), NOW)
        return self

    def gaps(self, points):
        assert self.fault is None
        return cc.Checker(self.monitor.snapshot().scene, cc.circle(0)).clearance([(*at, 0) for at in points])

    def cloud(self, points, frame="laser"):
        self.monitor.receive("eye", wire.cloud(NOW, frame, points), NOW)
        return self

    @property
    def fault(self):
        self.monitor.advance(NOW)
        return self.monitor.snapshot().fault

    @property
    def discs(self):
        assert self.fault is None
        found = (layer.outlines for layer in layers_of(self.monitor.snapshot().scene))
        return np.vstack([np.column_stack([outlines.vertices, outlines.radii]) for outlines in found])

    def sees(self, *points):
        return self.discs == pytest.approx(np.reshape([(*point, 0) for point in points], (-1, 3)), abs=1e-5)


@pytest.mark.parametrize("reading", [INF, 30.5, NAN, 0, -1])
def test_a_reading_that_is_no_return_is_left_out(reading):
    assert Robot("scan").scan([reading, 2]).sees((0, 2))


@pytest.mark.parametrize("ranges", [[INF] * 4, [30.5] * 4, [NAN] * 1079 + [INF], [NAN, 0]])
def test_a_scan_with_no_return_is_clear_only_if_the_user_says_so(ranges):
    assert "eye.empty_is_clear" in Robot("scan").scan(ranges).fault.reason
    assert Robot("scan", empty_is_clear=True).scan(ranges).sees()


def test_a_lidar_whose_every_beam_is_too_close_is_covered_whatever_the_user_says():
    robot = Robot("scan", self_filter=True, empty_is_clear=True)
    assert robot.scan([-INF, -INF, INF]).fault.code == Code.BAD_DATA


def test_two_sensors_on_one_topic_do_not_replace_each_other():
    robot = Robot("scan").scan([2], frame="base_link").scan([3]).scan([4])
    assert sorted(robot.discs[:, 0]) == [2, 4]


@pytest.mark.parametrize("reading", [-INF, 0.01, 0.49])
def test_too_close_to_measure_blocks_the_beam_up_to_range_min(reading):
    x, y, radii = Robot("scan").scan([reading, INF], limits=(0.5, 30)).discs.T
    assert (x.min(), x.max(), abs(y).max()) == (0, 0.5, 0)
    assert (np.diff(x) <= 2 * radii[1:]).all()


@pytest.mark.parametrize(
    ("ranges", "fields", "word"),
    [
        ([NAN, 0, -1], {}, "measured"),
        ([0, 0], {"limits": (0, 30)}, "measured"),
        ([], {}, "measured"),
        ([-INF] * 4, {}, "measured"),
        ([1, 1], {"limits": (0, 0)}, "range_max"),
        ([1, 1], {"limits": (NAN, 30)}, "range_min"),
        ([1, 1], {"angle_increment": 0}, "angle_increment"),
        ([INF, INF], {"angle_min": NAN}, "angle_min"),
        ([1, 1], {"time_increment": 5}, "eye.deskew"),
        ([1, 1], {"frame": ""}, "eye.frame"),
    ],
)
def test_a_scan_that_shows_nothing_is_not_clear(ranges, fields, word):
    robot = Robot("scan", self_filter=True).scan([1]).scan(ranges, **fields)
    assert robot.fault.code == Code.BAD_DATA
    assert word in robot.fault.reason
    assert robot.scan([1]).sees((1, 0))


def test_a_sensor_may_be_upside_down_or_tilted():
    assert Robot("scan", UPSIDE_DOWN).scan([1, 2]).sees((1, 0), (0, -2))
    assert Robot("pointcloud", UPSIDE_DOWN, max_height=0.5).cloud([(1, 2, 0), (3, 3, -0.3)]).sees((1, -2))
    robot = Robot("scan", TILTED_DOWN, min_height=0.05)
    assert robot.scan([1]).sees((math.sqrt(3) / 2, 0))
    assert robot.scan([2]).sees()  # the floor


@pytest.mark.parametrize("sign", [1, -1])
def test_each_beam_is_placed_at_its_own_time(sign):
    robot = Robot("scan", UPSIDE_DOWN, beam_order="as_listed", stamp_at="start")
    robot.link("odom", "base_link", turned(0, 0, 0), NOW)
    robot.scan([5, 5, 5], time_increment=0.05)
    assert robot.fault.code == Code.NO_TRANSFORM
    robot.link("odom", "base_link", [sign * part for part in turned(0, 0, 0.8)], NOW + 2 * TICK)
    angles = np.arange(3) * (0.2 - math.pi / 2)
    assert robot.sees(*zip(5 * np.cos(angles), 5 * np.sin(angles)))


def test_without_deskew_a_scan_waits_for_no_later_transform():
    robot = Robot("scan", deskew=False)
    robot.link("odom", "base_link", turned(1, 0, 0), NOW)
    assert robot.scan([5, 5], time_increment=5).sees((6, 0), (1, 5))


def test_the_robots_own_body_is_left_out_only_if_asked():
    ranges, mount = [0.1, 0.25, 0.52, 1], turned(0.2, 0, 0)
    assert len(Robot("scan", mount).scan(ranges).discs) == 4
    ranges[0] = -INF
    robot = Robot("scan", mount, {"margin": 0.05}, self_filter=True, self_filter_padding=0.01)
    assert robot.scan(ranges).sees((0.2, 0.25), (-0.32, 0), (0.2, -1))
    robot.monitor.configure({"footprint": "[[0.4, 0.3], [-0.3, 0.3], [-0.3, -0.3], [0.4, -0.3]]"})
    assert robot.scan(ranges).sees((-0.32, 0), (0.2, -1))
    assert robot.scan(ranges, limits=(0.24, 30)).discs[:, 0].max() == pytest.approx(0.44)


def test_the_filter_takes_a_published_footprint_once_there_is_one():
    robot = Robot("pointcloud", node={"footprint_topic": "outline"}, self_filter=True)
    assert robot.cloud([(0.1, 0.1, 0)]).sees((0.1, 0.1))
    robot.monitor.receive("outline", wire.polygon(NOW, "base_link", [1 - 1j, 1j, -1 - 1j]), NOW)
    assert robot.cloud([(0.1, 0.1, 0), (0.9, 0.9, 0)]).sees((0.9, 0.9))


def test_a_cloud_with_no_readings_is_clear_only_if_the_user_says_so():
    robot, failed = Robot("pointcloud"), [(NAN, 1, 1), (0, 0, 0), (1, 1, -INF)]
    assert "eye.empty_is_clear" in robot.cloud([]).fault.reason
    assert Robot("pointcloud", empty_is_clear=True).cloud([]).sees()
    assert Robot("pointcloud", empty_is_clear=True).cloud(failed).sees()
    assert robot.cloud([*failed, (1, 2, 3)]).sees((1, 2))
    assert robot.cloud(failed).fault.code == Code.BAD_DATA
    assert robot.cloud([(1e30, 0, 0)]).fault.code == Code.BAD_DATA
    assert Robot("pointcloud").cloud([(0, 0, 0)], "map").sees((0, 0))


@pytest.mark.parametrize("correction", [turned(3, -2, 1), TILTED_DOWN])
def test_thinning_covers_every_point_wherever_odom_goes(correction):
    random = np.random.default_rng(0)
    points = random.uniform(-0.3, 0.3, (3000, 3))
    points[:10, 0] += 25.6  # these cells share their entries in the table with others
    points = random.permutation(points.astype(np.float32).astype(float))
    robot = Robot("pointcloud", TILTED_DOWN, cell_size=0.1).cloud(points)
    assert len(robot.discs) < 120
    assert robot.discs[:, 2].max() <= 0.1 / math.sqrt(2)
    robot.link("map", "odom", correction)
    discs, placed = robot.discs, (correction @ TILTED_DOWN).points(points)
    gaps = np.linalg.norm(placed[:, None, :2] - discs[:, :2], axis=2) - discs[:, 2]
    assert gaps.min(axis=1).max() < 1e-12


def test_an_empty_band_of_heights_is_refused():
    with pytest.raises(ValueError, match=r"eye\.min_height must be below"):
        Robot("pointcloud", min_height=1.0, max_height=0.5)


@pytest.mark.parametrize("order", ["as_listed", "reversed"])
@pytest.mark.parametrize("stamp_at", ["start", "end"])
@pytest.mark.parametrize("told", [(), ("beam_order",), ("stamp_at",), ("beam_order", "stamp_at")])
def test_a_scan_holds_each_return_however_its_driver_orders_and_stamps_it(order, stamp_at, told):
    """The robot drives an arc at 2 m/s and 1.5 rad/s, and speeds up at the stamp."""
    facts = {"beam_order": order, "stamp_at": stamp_at}
    robot = Robot("scan", turned(0.3, 0, 0), **{name: facts[name] for name in told})

    def pose_at(time):
        yaw = 1.5 * time * np.where(time < 0, 0.5, 1)
        return (np.exp(1j * yaw) - 1) / 1j * 2 / 1.5, yaw

    for ticks in (-1, 0, 1):
        place, yaw = pose_at(ticks / 10)
        robot.link("odom", "base_link", turned(place.real, place.imag, yaw), NOW + ticks * SECOND // 10)
    shares = np.linspace(0, 1, 41)
    places, yaws = pose_at(((shares if order == "as_listed" else 1 - shares) - (stamp_at == "end")) / 10)
    points = places + np.exp(1j * yaws) * (0.3 + 2 * np.exp(0.15j * np.arange(41)))
    robot.scan([2] * 41, 0, 0.15, time_increment=0.1 / 40)
    assert robot.gaps(zip(points.real, points.imag)).max() < 0.005  # a chord stands in for the lidar's arc
    if len(told) == 2:
        assert robot.discs[:, :2] == pytest.approx(np.column_stack([points.real, points.imag]), abs=0.005)


@pytest.mark.parametrize(("mount", "code"), [(0, 0.004), (0.3, 0.004), (0, 0.07), (0, 0.2), (0, -INF)])
def test_lone_readings_inside_the_robot_are_errors_and_more_are_not(mount, code):
    def discs(*beams):
        ranges = np.full(360, 2.0)
        ranges[list(beams)] = code
        return len(Robot("scan", turned(mount, 0, 0)).scan(ranges, -math.pi, math.radians(1)).discs)

    assert discs(3, 180, 181, 200) == 356
    assert discs(180, 181, 182) >= 360 and discs(*range(360)) >= 360


def test_a_lone_reading_outside_the_robot_or_in_a_sparse_cloud_counts():
    ranges = [2.0] * 180 + [0.07] + [2.0] * 179
    assert Robot("scan", turned(0.3, 0, 0)).scan(ranges, -math.pi, math.radians(1)).gaps([(0.37, 0)]) <= 0
    wall = [(2, y, 0) for y in np.linspace(-1, 1, 200)]
    assert Robot("pointcloud").cloud([*wall, (0.1, 0, 0)]).gaps([(0.1, 0)]) > 1
    assert Robot("pointcloud").cloud([*wall, *[(0.1, 0, 0)] * 3]).gaps([(0.1, 0)]) < 1e-6


def test_readings_outside_the_users_ranges_are_left_out():
    robot = Robot("scan", min_range=0.5, max_range=5.6)
    assert robot.scan([0.01, 0.4, 5.6, 2], limits=(0.1, 5.6)).sees((0, -2))
    assert robot.scan([6, 7]).sees()  # it works, and all is far
    assert robot.scan([5.6, 5.6], limits=(0.1, 5.6)).fault.code == Code.BAD_DATA
    assert robot.scan([0.4, 0.4]).fault.code == Code.BAD_DATA
    assert Robot("scan").scan([5.6], limits=(0.1, 5.6)).sees((5.6, 0))
    robot = Robot("pointcloud", turned(1, 0, 0), min_range=0.5, max_range=5.0, sensor_frame="laser")
    assert robot.cloud([(1.2, 0, 0), (0.4, 0, 0), (6.1, 0, 0)], "base_link").sees((0.4, 0))
    with pytest.raises(ValueError, match=r"eye\.min_range must be below"):
        Robot("scan", min_range=2.0, max_range=1.0)


def test_strays_are_left_out_only_if_asked():
    ranges = [2.0] * 5 + [INF] * 20 + [1.0, 1.0]
    assert len(Robot("scan").scan(ranges, 0, 0.01).discs) == 7
    assert len(Robot("scan", min_points=3).scan(ranges, 0, 0.01).discs) == 5
    points = [(1, 1, z) for z in (0, 0.5, 1)] + [(2, 0, 0)]
    assert Robot("pointcloud", min_points=3).cloud(points).sees((1, 1))


@pytest.mark.parametrize("variance", [(), (0.1,)])
def test_a_range_blocks_its_whole_cone(variance):
    robot, angles = Robot("range"), np.linspace(-0.25, 0.25, 99)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    assert robot.range(2.0, variance=variance).gaps(2 * arc).max() < 1e-6 < robot.gaps(1.97 * arc).min()
    assert robot.range(-INF).gaps([*(0.1 * arc), *(0.04 * arc)]).max() <= 0
    assert robot.range(INF).sees() and robot.range(4.5).sees()
    assert robot.range(INF, limits=(0.2, 0.2)).sees()  # it only tells whether anything is near
    assert robot.range(NAN).fault.code == robot.range(1.0, cone=NAN).fault.code == Code.BAD_DATA
