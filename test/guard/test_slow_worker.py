"""The memory is updated on another thread, and decisions do not wait for it."""

import math
from concurrent.futures import Future

import pytest
import shapely

import collision_checker as cc
from collision_checker.guard.memory import REMEMBERED

from .drives import gaps
from .sensing import Lidar
from .test_unseen import BOX, HALL, REST, Run, post

FRONT = Lidar(0.5, 270, range_min=0.15)
AHEAD = (1, 0, 0)


@pytest.mark.parametrize("lag", [1, 3, 6])
@pytest.mark.parametrize("speed", [0.1, 2.0])
def test_a_thin_post_in_the_blind_zone_is_not_hit(speed, lag):
    run, thing = Run(FRONT, lag=lag), post(0.7 + speed)
    run.hold((speed, 0, 0), 10, thing)
    assert 0.05 < gaps(BOX, run.base.states[-1:], thing)[0] < 0.1


@pytest.mark.parametrize("lag", [1, 3, 6])
def test_it_drives_on_when_a_person_has_left(lag):
    run = Run(FRONT, lag=lag)
    assert run.hold(AHEAD, 5, post(2.5, 0.1, 0.2))[-1].share == 0
    assert min(result.share for result in run.hold(AHEAD, 3)[3 * lag :]) == 1


def test_a_scan_counts_whole_until_the_one_that_replaces_it_is_in():
    run = Run(FRONT, lag=1)
    run.hold(REST, 0.5)
    run.guarded.worker.lag = math.inf
    run.hold(REST, 0.1, post(0.7, 0, 0.03))
    results = run.hold(AHEAD, 0.2)
    assert all(result.share < 0.5 and result.point[0] == pytest.approx(0.67, abs=0.04) for result in results)


def test_space_is_unseen_until_its_scan_is_in():
    results = Run(FRONT, lag=math.inf).hold(AHEAD, 0.3)
    assert {result.reason_code for result in results} == {cc.Reason.UNSEEN}


def test_a_worker_that_hangs_hides_no_new_obstacle_and_piles_nothing_up():
    run = Run(FRONT, lag=1)
    run.hold(REST, 0.5)
    run.guarded.worker.lag = math.inf
    run.hold(REST, 2)
    assert run.hold(AHEAD, 0.05, post(0.7, 0, 0.03))[0].share < 0.5
    assert len(run.guarded.worker.jobs) == 1 and len(run.guarded.monitor.sight._waiting) == 3
    run.guarded.worker.lag = 1
    assert run.hold(AHEAD, 0.5)[-1].share == 1


@pytest.mark.parametrize("lag", [0, 2, math.inf])
def test_what_a_sensor_showed_counts_when_its_frame_is_heard_no_more(lag):
    run = Run(FRONT, lag=lag, unseen_speed=3.0)
    walls = shapely.GeometryCollection([HALL, post(0.7, 0, 0.03)])
    run.guarded.mount("low", 0.0)
    run.guarded.scan(0.0, FRONT.scan(REST, walls, run.rng), "low")
    run.hold(REST, 1)
    result = run.hold(AHEAD, 0.05)[0]
    assert result.share < 0.5 and result.point[0] == pytest.approx(0.67, abs=0.04)


def test_it_stops_while_updates_fail():
    run, failed = Run(FRONT, lag=1), Future()
    failed.set_exception(MemoryError())
    run.hold(REST, 0.5)
    run.guarded.monitor.sight.start_work = lambda _: failed
    run.hold(REST, 0.05)
    for _ in range(3):
        with pytest.raises(AssertionError, match="MemoryError"):
            run.hold(AHEAD, 0.05)
    run.guarded.monitor.sight.start_work = run.guarded.worker.submit
    with pytest.raises(AssertionError, match="MemoryError"):
        run.hold(AHEAD, 0.05)
    assert run.hold(AHEAD, 0.1)[-1].share == 1


def test_forget_keeps_what_has_gone_into_the_blind_zone_meanwhile():
    run, walls = Run(FRONT, lag=1), shapely.GeometryCollection([HALL, post(0.72)])
    for step, x in enumerate([0, 0, 0.09, 0.12, 0.155, 0.155, 0.155]):
        run.guarded.worker.lag = math.inf if step in (2, 3) else 1
        if step == 4:
            run.guarded.monitor.sight.forget()
        run.guarded.scan(step / 10, FRONT._replace(noise=0).scan((x, 0, 0), walls, run.rng))
        result = run.guarded.limit(step / 10, (x, 0, 0), REST, AHEAD)
    assert result.share == 0 and result.obstacle == REMEMBERED


def test_an_update_that_was_under_way_does_not_undo_forget():
    run = Run(FRONT, lag=3)
    run.hold(AHEAD, 3)
    run.hold(REST, 1.5)
    assert run.guarded.worker.jobs and run.hold((-1, 0, 0), 0.05)[-1].share == 1
    run.guarded.monitor.sight.forget()
    assert {result.reason_code for result in run.hold((-1, 0, 0), 1)} == {cc.Reason.UNSEEN}
