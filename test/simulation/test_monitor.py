"""A quick run of the simulation; and that it can fail, by taking each of the monitor's safeguards out."""

import gc
import sys
import types
from collections import Counter

import numpy as np
import pytest

from collision_checker.monitor import driving, frames, monitor, plans, route, streams, timing
from collision_checker.monitor.clock import Clock
from collision_checker.monitor.faults import CannotCheck
from collision_checker.monitor.feeds import Decoder
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.sources import sensors
from collision_checker.monitor.sources.grids import CostmapDecoder
from collision_checker.monitor.sources.polygons import PolygonDecoder
from collision_checker.monitor.streams import Arrival, Order, Stream
from collision_checker.monitor.transform_buffer import TransformBuffer

from . import wire
from .episode import BrokenPromise, Episode
from .world import SECOND, TICK

EPISODES = 1000


def test_a_free_is_true_and_comes_back_after_every_storm(tmp_path):
    counts = sum((Episode(seed, tmp_path).run() for seed in range(EPISODES)), Counter())
    assert min(counts[name] for name in ("FREE", "COLLISION", "UNKNOWN")) > EPISODES
    assert counts["close passes"] > EPISODES / 2


@pytest.mark.parametrize("seed", [52563, 65646])
def test_a_stall_hides_behind_no_clock_that_is_not_yet_known_to_be_ahead(seed, tmp_path, monkeypatch):
    Episode(seed, tmp_path).run()
    monkeypatch.setattr(Clock, "stall", 0)
    with pytest.raises(BrokenPromise, match="is stale"):
        Episode(seed, tmp_path).run()


@pytest.mark.parametrize("seed", [71862, 72961, 77030])
def test_a_number_that_follows_on_by_chance_hides_nothing(seed, tmp_path):
    assert Episode(seed, tmp_path).run()["FREE"]


def changing_arguments(owner, name, change):
    real = getattr(owner, name)
    return owner, name, lambda *arguments: real(*change(*arguments))


def changing_result(owner, name, change):
    real = getattr(owner, name)
    return owner, name, lambda *arguments: change(real(*arguments), *arguments)


def creeping(timed, *_):
    """Without the pose at which an early robot waits."""
    stretch, times = timed
    kept = np.arange(len(times)) != route.APPROACH_POSES
    is_wait = len(times) > 3 and (stretch.poses[2] == stretch.poses[3]).all()
    shorter = stretch._replace(poses=stretch.poses[kept], places=stretch.places[kept])
    return (shorter, times[kept]) if is_wait else timed


def without_frame(self, name, settings, context):
    return self, name, settings.replace({"frame": ""}), context


TAKEN_OUT = {
    "timing from every pass": changing_result(route, "_passes", lambda starts, *_: starts[:1]),
    "an early robot waits": changing_result(driving, "on_schedule", creeping),
    "sightings stay in odom": (frames.Frames, "_fixed_frame", lambda self, _: self.global_frame),
    "data moves with the plan's frame": changing_arguments(
        frames.Frames, "to_global", lambda *given: given[:2]
    ),
    "a gap in the numbering": (Stream, "_order_of", lambda *_: Order.NEXT),
    "a lost update": (CostmapDecoder, "miss", lambda *_: None),
    "a lost polygon": (PolygonDecoder, "_lose", lambda *_: None),
    "a missed plan": (plans.Plan, "_miss", lambda *_: None),
    "the order of unstamped grids": changing_result(
        Arrival, "is_after", lambda after, *both: after if all(w.stamp for w in both) else False
    ),
    "plans end when the clock goes back": (plans.Plan, "rewind", lambda _: None),
    "messages left over from before": (Clock, "is_left_over", lambda *_: False),
    "static transforms outlive a rewind": (frames.Frames, "rewind", lambda self: self._tree.clear()),
    "two publishers": (Stream, "has_second_speaker", False),
    "a source's frame": changing_arguments(Decoder, "__init__", without_frame),
    "the local plan": changing_arguments(
        monitor, "current_plans", lambda held, settings: (held[:1], settings)
    ),
    "stale data": (Stream, "staleness", lambda *_: None),
    "a stamp that is ahead": (streams, "time_of", lambda stamp, arrived: stamp or arrived),
    "a stall": (Stream, "_delay", lambda *_: 0),
    "a stall of a node whose source's clock is ahead": (Stream, "_delay", lambda _, told: max(*told[2:4], 0)),
    "a transform ages by its arrival": (frames, "time_of", lambda stamp, arrived: stamp or arrived),
    "a transform with no stamp": changing_arguments(
        frames.Frames, "add", lambda self, link, time, is_static: (self, link, time, not link.stamp)
    ),
    "a blind sensor": (sensors.SensorDecoder, "_refuse_empty", lambda *_: None),
    "a silent publisher": changing_arguments(
        Monitor,
        "receive",
        lambda *given: (
            (*given[:4], given[4]._replace(sequence=given[4].sequence or 1)) if given[4:] else given
        ),
    ),
    "a cell's disc": changing_arguments(
        sensors, "_discs", lambda held, *rest: (held._replace(radii=0 * held.radii), *rest)
    ),
    "the stamps of a drive": (timing, "_FASTEST", 0.01),
}

# Where few episodes show a fault, the search starts at one that does.
FIRST_SEEDS = {
    "an early robot waits": 3481,
    "data moves with the plan's frame": 953,
    "a stall of a node whose source's clock is ahead": 2541,
    "a missed plan": 268,
    "the order of unstamped grids": 336,
    "two publishers": 178,
    "a stall": 205,
    "a lost update": 1578,
    "a transform ages by its arrival": 1091,
    "a cell's disc": 1099,
    "a transform with no stamp": 692,
}


@pytest.mark.parametrize("safeguard", TAKEN_OUT)
def test_the_simulation_fails_without(safeguard, monkeypatch, tmp_path):
    monkeypatch.setattr(*TAKEN_OUT[safeguard])
    with pytest.raises(BrokenPromise, match=r"seed \d+: (FREE|not FREE)"):
        for seed in range(first := FIRST_SEEDS.get(safeguard, 0), first + 3000):
            Episode(seed, tmp_path).run()


def bytes_held(root):
    seen, waiting, total = set(), [root], 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)
        waiting += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return total


@pytest.mark.parametrize("seed", range(4))
def test_memory_stays_level_through_a_long_storm(seed, tmp_path):
    sizes = []
    for ticks in (200, 600):
        episode = Episode(seed, tmp_path)
        episode.world.rewind = lambda: None  # which would drop all that has piled up
        episode.run(ticks)
        sizes.append(bytes_held(episode.network.monitor))
    assert sizes[1] < 1.25 * sizes[0]


@pytest.mark.parametrize("seed", range(8))
def test_no_message_waits_for_the_garbage_collector(seed, tmp_path):
    """An exception that is kept in a local holds each caller's frame in a cycle, and with it whole clouds."""
    episode = Episode(seed, tmp_path)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        episode.run(200)
        gc.collect()
        assert not [item for item in gc.garbage if isinstance(item, CannotCheck)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_memory_stays_level_while_a_map_lacks_its_transform_and_a_costmap_is_updated():
    given = {"robot_radius": 0.3, "sources": ["map", "costmap"], "map.type": "map", "costmap.type": "costmap"}
    monitor = Monitor(Parameters(given), TransformBuffer())
    cells, sizes = np.zeros((300, 300), np.int8), []
    monitor.receive("map", wire.grid(0, "nowhere", cells, 0.1, 0j), SECOND)
    monitor.receive("costmap", wire.grid(0, "map", cells, 0.1, 0j), SECOND)
    for tick in range(200):
        monitor.receive(
            "costmap_updates", wire.grid_update(0, "map", cells[:1, :1] + 100, tick, 0), SECOND + tick * TICK
        )
        monitor.advance(SECOND + tick * TICK)
        assert monitor.verdict().source == "map"
        sizes += [bytes_held(monitor)] if tick in (99, 199) else []
    assert sizes[1] - sizes[0] < cells.nbytes
