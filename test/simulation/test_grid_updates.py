"""Grids and updates that are lost or overtake each other."""

import numpy as np
import pytest

from collision_checker import Scene, Status

from . import wire
from .bench import Bench

COSTMAP = {"sources": ["costmap"], "costmap.type": "costmap", "costmap.outside": "free"}


def costmap_bench():
    bench = Bench(**COSTMAP)
    bench.plan([0.5j, 10 + 0.5j])
    bench.grid = lambda **delivery: bench.send(
        "costmap", wire.grid(0, "map", np.zeros((1, 10), np.int8), 1, 0j), **delivery
    )
    bench.update = lambda value, **delivery: bench.send(
        "costmap_updates", wire.grid_update(0, "map", np.int8([[value]]), 0, 5), **delivery
    )
    return bench


def test_after_a_lost_update_only_a_newer_whole_grid_will_do():
    bench = costmap_bench()
    bench.grid(sent=1)
    bench.update(0, sent=2, sequence=1)
    assert bench.verdict().free
    bench.update(0, sent=5, sequence=3)
    assert "missed an update" in bench.verdict().reason
    bench.grid(sent=3)
    bench.update(0, sent=6, sequence=4)
    assert "missed an update" in bench.verdict().reason
    bench.grid(sent=7)
    assert bench.verdict().free


def test_a_changed_costmap_is_patched_and_not_built_again(monkeypatch):
    bench = costmap_bench()
    bench.grid(sent=1)
    assert bench.verdict().free
    monkeypatch.delattr(Scene, "from_grid")
    bench.update(100, sent=2, sequence=1)
    assert bench.verdict().point[0] == pytest.approx(5)
    bench.grid(sent=3)
    assert bench.verdict().free


def test_a_grid_that_a_lost_update_may_have_overtaken_will_not_do():
    bench = costmap_bench()
    bench.monitor.miss("costmap_updates", "lost", bench.now)
    bench.grid(sent=1)
    assert "missed an update" in bench.verdict().reason
    bench.wait(1.1)
    bench.grid(sent=3)
    assert bench.verdict().free


@pytest.mark.parametrize(
    ("update_sent", "grid_sent", "is_free"), [(2, 1, False), (1, 2, True), (0, 0, False)]
)
def test_an_unstamped_update_that_comes_before_a_grid(update_sent, grid_sent, is_free):
    bench = costmap_bench()
    bench.update(100, sent=update_sent)
    bench.grid(sent=grid_sent)
    assert bench.verdict().status == (Status.FREE if is_free else Status.COLLISION)


def test_an_update_that_overtook_its_grid_is_kept_when_the_clock_goes_back_between_them():
    bench = costmap_bench()
    bench.update(100, sent=2)
    bench.wait(-300)
    bench.grid(sent=1)
    assert bench.verdict().status == Status.COLLISION


def test_a_slow_costmap_has_a_rate():
    bench = costmap_bench()
    for _ in range(3):
        bench.grid()
        bench.wait(1.6)
    bench.verdict()
    assert bench.monitor.sources[0].streams[0].rate == pytest.approx(1 / 1.6)


def test_updates_are_good_after_a_grid_that_came_late_because_of_its_qos():
    bench = costmap_bench()
    bench.monitor.miss("costmap", "of another QoS", bench.now)
    bench.grid(sent=1)
    bench.update(0, sent=2, sequence=1)
    assert bench.verdict().free
