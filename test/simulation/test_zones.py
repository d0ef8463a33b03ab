"""Exclusion zones and the sources' own footprints, in the checker's monitor."""

import numpy as np
import pytest

from collision_checker import Status
from collision_checker.monitor.check import check
from collision_checker.monitor.paths import read_batch
from collision_checker.monitor.pictures import Painter

from ..guard.test_docking import HEIGHTS, flattened
from . import wire
from .bench import AISLE, Bench
from .world import Pose

SQUARE = "[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]"
DOCK = {"obstacles.exclusion_zones": ["dock"], "dock.points": SQUARE, "dock.frame_id": "charger"}


def verdict_with(bench, *discs, charger=5 + 0j):
    bench.wait(0.2)
    bench.place()
    if charger is not None:
        bench.send("/tf", wire.transforms(bench.now, [("base_link", "charger", Pose(charger))]))
    bench.see(*discs)
    bench.plan(AISLE)
    return bench.verdict()


def test_a_zone_hides_only_while_it_is_enabled_and_its_transform_is_fresh():
    bench, post = Bench(**DOCK), (5 + 0j, 0.2, 0j)
    assert not verdict_with(bench, post, charger=None).free
    bench.monitor.configure({"dock.enabled": True})
    assert not verdict_with(bench, post, charger=None).free and "charger" in bench.monitor.zones.place("dock")
    assert verdict_with(bench, post).free
    assert [verdict_with(bench, post, charger=None).free for _ in range(2)] == [True, False]
    assert not verdict_with(bench, post, charger=5.4 + 0j).free  # it sticks out
    assert not verdict_with(bench, (5 + 0j, 0.2, 0.001j)).free  # it moves
    bench.monitor.configure({"dock.enabled": False})
    assert verdict_with(bench, post).status == Status.COLLISION


def test_a_zone_is_for_its_own_sources_and_the_rest_keep_their_names():
    bench = Bench(**DOCK, **{"dock.enabled": True})
    verdict = verdict_with(bench, (5 + 0j, 0.1, 0j), (5.2 + 0j, 0.1, 0j), (8 + 0j, 0.1, 0j))
    assert (verdict.source, verdict.obstacle) == ("obstacles", "2")
    marks = [part for part in Painter().verdict(verdict).parts if part.name == "exclusion_zones"]
    assert np.ptp(marks[0].points, axis=(0, 1)) == pytest.approx((1, 1)) and "dock" in marks[-1].text
    bench.send("obstacle_polygon", wire.polygon(bench.now, "map", [5 + 0j]))
    assert bench.verdict().source == "obstacle_polygon"


def test_a_zone_with_no_frame_rides_on_the_robot():
    bench = Bench(**DOCK | {"dock.frame_id": "", "dock.enabled": True})
    assert verdict_with(bench, (0.2 + 0j, 0.1, 0j)).free
    bench.wait(0.1)
    bench.place(robot=3 + 0j)
    assert not bench.verdict().free


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"dock.points": ""}, "dock.points"),
        ({"dock.points": "[[0, 0], [1, 1]]"}, "dock.points: at least 3"),
        ({"dock.points": [0.0, 1.0]}, "dock.points must be a string"),
        ({"dock.type": "circle"}, "dock.radius"),
        ({"dock.enabled": "yes"}, "dock.enabled"),
        ({"dock.enable": True}, "did you mean 'dock.enabled'"),
        ({"dock.max_height": 1.0}, "all heights"),
        ({"obstacles.exclusion_zones": "dock"}, "list of names"),
        ({"obstacles.exclusion_zones": ["obstacles"]}, "both a source"),
        ({"obstacles.footprint": "[[0, 0]"}, "obstacles.footprint"),
    ],
)
def test_bad_parameters_are_named(given, words):
    with pytest.raises(ValueError, match=words):
        Bench(**DOCK | given)


def test_a_bad_change_changes_nothing():
    monitor = Bench(**DOCK).monitor
    with pytest.raises(ValueError, match=r"dock\.points"):
        monitor.configure({"margin": 0.5, "dock.enabled": True, "dock.points": "[[0, 0]]"})
    assert monitor.settings.margin == 0 and not monitor.zones.settings["dock"].enabled


@pytest.fixture
def forklift(tmp_path):
    def forklift(*points, **given):
        bench = Bench(**flattened(HEIGHTS, tmp_path) | given)
        bench.place()
        bench.send("points", wire.cloud(bench.now, "base_link", points))
        bench.plan(AISLE)
        return bench

    return forklift


@pytest.mark.parametrize(
    ("points", "source", "status", "figure"),
    [
        ([(3, 0.3, 1.5), (3, 0.7, 0.2)], "mast", Status.FREE, 0.15),
        ([(3, 0.3, 1.5), (3, 0.5, 0.2)], "chassis", Status.FREE, 0.1),
        ([(3, 0.1, 1.5), (6, 0.3, 0.2)], "mast", Status.COLLISION, 2.9),
        ([(3, 0.1, 1.5), (3.2, 0.3, 0.2)], "chassis", Status.COLLISION, 2.7),
        ([(0.3, 0.1, 1.5)], "mast", Status.COLLISION, 0.2),  # above the chassis, and so no part of the robot
    ],
)
def test_each_band_is_checked_against_its_own_body(forklift, points, source, status, figure):
    verdict = forklift(*points, **{"mast.self_filter": True}).verdict()
    assert (verdict.source, verdict.status) == (source, status)
    assert (verdict.clearance if verdict.free else verdict.travelled) == pytest.approx(figure, abs=1e-3)


def test_a_batch_takes_the_worst_body_of_each_path_and_a_request_replaces_them_all(forklift):
    bench = forklift((3, 0.3, 1.5), (3, -2, 0.2))
    bench.verdict()
    poses = np.array([(x, y, 0.0) for y in (0, 0.3, -1.7) for x in (0, 5)]).ravel()
    paths = read_batch(0, "map", poses, np.array([0, 2, 4, 6], np.uint32), np.empty(0))
    columns = check(bench.monitor.snapshot(paths), paths).columns(3, True)
    assert columns["free"].tolist() == [True, False, False]
    assert list(columns["source"]) == ["mast", "mast", "chassis"]
    columns = check(bench.monitor.snapshot(paths), paths, {"robot_radius": 0.35}).columns(3, False)
    assert not columns["free"].any()


def test_a_batch_gives_the_body_that_is_hit_first_in_a_turn_on_the_spot(forklift):
    bench = forklift(
        (0.9, 0.2, 1.5), (0, 0.6, 0.2), **{"mast.footprint": "[[1, 0.1], [0, 0.1], [0, -0.1], [1, -0.1]]"}
    )
    bench.verdict()
    paths = read_batch(
        0, "map", np.linspace((0, 0, 0), (0, 0, 1), 11).ravel(), np.array([0, 11]), np.empty(0)
    )
    columns = check(bench.monitor.snapshot(paths), paths).columns(1, True)
    assert (list(columns["source"]), list(columns["segment"])) == (["mast"], [1])
