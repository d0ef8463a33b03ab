"""Settings that are left alone, or written a little wrongly, give no wrong FREE."""

import math

import numpy as np
import pytest
from PIL import Image

from collision_checker import Status
from collision_checker.monitor.cdr.sensors import decode_cloud
from collision_checker.monitor.check import check
from collision_checker.monitor.faults import Code

from . import wire
from .bench import AISLE, Bench

LONG = "[[1, 0.1], [-1, 0.1], [-1, -0.1], [1, -0.1]]"
SCAN = {"sources": ["scan"], "scan.type": "scan"}


def with_wall(kind, value, **given):
    bench = Bench(sources=["grid"], **{"grid.type": kind, "grid.outside": "free"}, **given)
    bench.plan(AISLE)
    bench.send("grid", wire.grid(bench.now, "map", np.full((2, 2), value, np.int8), 1, 4 - 1j))
    return bench


@pytest.mark.parametrize(
    ("kind", "value", "is_free"),
    [("map", 64, True), ("map", 65, False), ("costmap", 99, True), ("costmap", 100, False)],
)
def test_a_map_is_occupied_from_65_and_a_costmap_from_100(kind, value, is_free):
    assert with_wall(kind, value).verdict().free == is_free


def test_a_file_is_occupied_as_it_says(tmp_path):
    Image.fromarray(np.full((2, 2), 60, np.uint8)).save(tmp_path / "wall.png")
    about = "image: wall.png, mode: scale, resolution: 1, origin: [4, -1, 0], negate: 0"
    (tmp_path / "map.yaml").write_text(f"{{{about}, occupied_thresh: 0.9, free_thresh: 0.1}}")
    bench = Bench(
        sources=["f"], **{"f.type": "file", "f.file": str(tmp_path / "map.yaml"), "f.outside": "free"}
    )
    bench.plan(AISLE)
    assert bench.verdict().status == Status.COLLISION


@pytest.mark.parametrize(("timeout", "kept"), [(None, 5), (0.3, 0.3), (2.0, 2), (60, 5), (0, 5)])
def test_a_costmap_is_kept_no_longer_than_a_source_timeout_that_is_set(timeout, kept):
    bench = with_wall("costmap", 0, **({} if timeout is None else {"source_timeout": timeout}))
    bench.wait(kept - 0.01)
    assert bench.verdict().free
    bench.wait(0.02)
    assert "grid.timeout" in bench.verdict().reason


def test_sources_that_are_listed_are_required_even_if_they_are_the_default_ones():
    for given, is_free in [({}, True), ({"sources": ["obstacles", "obstacle_polygon"]}, False)]:
        bench = Bench(**given)
        bench.plan(AISLE)
        bench.see()
        assert bench.verdict().free == is_free


@pytest.mark.parametrize("points", [[0j, 2j], [0j, 1j, 2j]])
@pytest.mark.parametrize("post", [2.8j, 0.8 + 1j])
def test_unset_yaws_must_be_free_both_as_given_and_facing_along(points, post):
    bench = Bench(footprint=LONG)
    bench.see((post, 0.05, 0j))
    bench.plan(points)
    verdict = bench.verdict()
    assert (verdict.status, verdict.heading) == (Status.COLLISION, "given" if post.real else "tangent")
    bench.monitor.configure({"heading": "tangent" if post.real else "given"})
    assert bench.verdict().free


@pytest.mark.parametrize("index", [0, 4])
def test_one_yaw_that_is_set_does_not_vouch_for_the_rest(index):
    bench = Bench(footprint=LONG)
    bench.see((8.8j, 0.05, 0j))
    bench.plan([1j * y for y in range(9)], yaws=[math.pi / 2 * (y == index) for y in range(9)])
    assert (bench.verdict().status, bench.verdict().heading) == (Status.COLLISION, "tangent")


def test_a_straight_reverse_is_checked_as_given():
    bench = Bench(footprint=LONG)
    bench.see((0.5 + 0j, 0.05, 0j))
    bench.plan([2j, 1j, 0j], yaws=[math.pi / 2] * 3)
    assert bench.verdict().free


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("margins", "margin"),
        ("Margin", "margin"),
        ("margni", "margin"),
        ("scan.time_out", "scan.timeout"),
        ("sacn.timeout", "scan.timeout"),
        ("robotRadius", "robot_radius"),
        ("transfrom_tolerence", "transform_tolerance"),
        ("use_simtime", "use_sim_time"),
    ],
)
def test_a_near_miss_is_refused_with_the_name_that_was_meant(key, meant):
    with pytest.raises(ValueError, match=f"'{key}': did you mean '{meant}'"):
        Bench(**SCAN, **{key: 0.4})


def test_other_nodes_keys_pass():
    keys = """global_frame_id odom_frame_id base_frame_id map_topic scan_topic odom_topic footprint_padding
        model start_x scan.data_type scan.enabled scan.source_timeout scan2.type scan2.timeout"""
    assert Bench(**SCAN, **dict.fromkeys(keys.split(), 1)).monitor.settings.margin == 0


def test_a_filter_must_not_hide_what_is_within_the_margin():
    padded = SCAN | {"scan.self_filter": True, "scan.self_filter_padding": 0.05}
    with pytest.raises(ValueError, match=r"scan\.self_filter_padding"):
        Bench(**padded, margin=0.05)
    bench = Bench(**padded, margin=0.06)
    with pytest.raises(ValueError, match="must be below margin"):
        bench.monitor.configure({"margin": 0.05})
    bench.plan(AISLE)
    bench.verdict()
    plan = bench.monitor.plans[0].path
    assert check(bench.monitor.snapshot(plan), plan, {"margin": 0.0}).fault.code == Code.BAD_REQUEST


def cloud(height, width, row_step, points):
    writer = wire.Writer().header(0, "laser").put("I", height, width, 3)
    for index, name in enumerate("xyz"):
        writer.text(name).put("I", 4 * index).put("B", 7).put("I", 1)
    return (
        writer.put("?", False)
        .put("I", 12, row_step)
        .cells(np.zeros(12 * points, "u1"))
        .put("?", False)
        .done()
    )


@pytest.mark.parametrize("width", [59, 1])
def test_no_point_of_a_cloud_is_dropped_as_padding(width):
    with pytest.raises(ValueError, match="has 720 bytes"):
        decode_cloud(cloud(1, width, 720, 60))


@pytest.mark.parametrize("row_step", [0, 240, 720])
def test_an_organised_cloud_with_no_padding_needs_no_row_step(row_step):
    assert decode_cloud(cloud(3, 20, row_step, 60)).coordinates[0].shape == (3, 20)
