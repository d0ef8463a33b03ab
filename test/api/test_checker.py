import numpy as np
import pytest

import collision_checker as cc

from ..oracle import Region, broken_promises, gaps_at
from .common import ROBOT, ROBOT_REGION, STRAIGHT, U, assert_same, clutter, rectangle, wall, wanderings

FREE, COLLISION, UNKNOWN = cc.Status.FREE, cc.Status.COLLISION, cc.Status.UNKNOWN
RINGS, PATHS = clutter(30, side=18), wanderings(100, 6, side=18)


@pytest.mark.parametrize("margin", [0, 0.25])
def test_poses_and_paths_agree_with_the_oracle(margin):
    checker, regions = cc.Checker(RINGS, ROBOT, margin), [Region(ring) for ring in RINGS]
    gaps = gaps_at(ROBOT_REGION, regions, PATHS[:, 0])
    np.testing.assert_array_equal(checker.collides(PATHS[:, 0]), gaps <= margin)
    np.testing.assert_allclose(np.maximum(checker.clearance(PATHS[:, 0]), 0), gaps, atol=1e-9)
    results = checker.check_paths(PATHS, clearance=True)
    assert broken_promises(ROBOT_REGION, regions, PATHS, results, margin) == []


def test_clearance_at_a_pose_is_signed():
    checker = cc.Checker([rectangle(2, -5, 9, 5)], ROBOT, margin=0.2)
    assert checker.clearance([(0, 0, 0), (1.5, 0, 0), (1.75, 0, 0), (4, 0, 0)]) == pytest.approx(
        [1.5, 0, -0.25, -2.5]
    )


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-8])
@pytest.mark.parametrize("margin", [0, 0.25])
def test_the_margin_is_a_collision_and_past_the_tolerance_is_free(margin, tolerance):
    for gap, status in [(margin, COLLISION), (margin + 1.01 * tolerance, FREE)]:
        checker = cc.Checker([rectangle(1, 0.5 + gap, 2, 3)], cc.box(1, 1), margin, tolerance)
        assert checker.check_path(STRAIGHT).status == status
        assert checker.collides([(1, 0, 0)]).tolist() == [status == COLLISION]


@pytest.mark.parametrize("far", [5e5, 4e6, -9.9e9])
def test_the_promise_holds_far_from_the_origin(far):
    rings, paths = RINGS + far, PATHS + (far, far, 0)
    results = cc.Checker(rings, ROBOT).check_paths(paths, clearance=True)
    regions = [Region(ring - far) for ring in rings]
    noise = 4 * np.spacing(abs(far))
    assert broken_promises(ROBOT_REGION, regions, paths - (far, far, 0), results, noise=noise) == []


def test_one_segment_may_cross_the_whole_range():
    result = cc.Checker([wall(2)], ROBOT).check_path([(-1e10, 0, 0), (1e10, 0, 0)])
    assert result.status == COLLISION
    assert 1.5 - 1e-4 <= result.pose[0] <= 1.5


@pytest.mark.parametrize("turns", [1, -3, 1_000_000])
def test_whole_turns_in_a_yaw_change_nothing(turns):
    checker = cc.Checker([[(0, 0.55)]], ROBOT)
    result = checker.check_path([(0, 0, 2 * np.pi * turns), (0, 0, np.pi / 2 - 2 * np.pi * turns)])
    assert result.fraction == pytest.approx(0.6327, abs=1e-3)


def test_a_concave_footprint_closes_round_a_post():
    checker = cc.Checker([cc.circle(0.1)], U)
    assert checker.check_path([(3, 0, 0), (0, 0, 0)], clearance=True).clearance == pytest.approx(
        0.4, abs=1e-3
    )
    assert checker.check_path([(0, 0, 0), (-1.8, 0, 0)]).fraction == pytest.approx(0.5, abs=1e-3)
    assert checker.collides([(-1.5, 0, 0)]).all()


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1.1e10])
@pytest.mark.parametrize("column", range(3))
def test_a_pose_that_cannot_be_judged_is_never_free(value, column):
    path, checker = np.zeros((3, 3)), cc.Checker([wall(9)], ROBOT)
    path[1, column] = value
    assert checker.collides(path).tolist() == [False, True, False]
    assert np.isnan(checker.clearance(path)).tolist() == [False, True, False]
    for options in ({}, {"mode": "sampled", "step": 0.1}, {"heading": "auto"}):
        result = checker.check_path(path, **options)
        assert (result.status, result.free, result.proved) == (UNKNOWN, False, False)
        assert ("out of range" if np.isfinite(value) else "non-finite") in result.reason


@pytest.mark.parametrize("path", [[], np.empty((0, 2)), np.empty((0, 3))])
def test_an_empty_path_is_unknown(path):
    result = cc.Checker([], ROBOT).check_path(path)
    assert (result.status, result.reason_code) == (UNKNOWN, cc.Reason.EMPTY_PATH)
    assert "empty" in result.reason


def test_a_batch_in_any_form_is_its_paths_one_by_one():
    checker = cc.Checker(RINGS, ROBOT)
    batch = checker.check_paths(PATHS, clearance=True)
    assert_same(batch, checker.check_paths(PATHS.tolist(), clearance=True))
    offsets = np.arange(0, 601, 6, dtype=np.uint32)
    assert_same(batch, checker.check_paths(PATHS.reshape(-1, 3), offsets=offsets, clearance=True))
    for path, result in zip(PATHS, batch):
        assert_same(result, checker.check_path(path, clearance=True))


def test_one_bad_path_leaves_the_rest_answered():
    paths = [STRAIGHT, [], [(0, np.nan, 0)], [(0, 0, 0, 0)], "north", [(0, 0), (1,)], None, [(0, 0, 0)]]
    results = cc.Checker([wall(2)], ROBOT).check_paths(paths)
    assert results.status.tolist() == [COLLISION, *[UNKNOWN] * 6, FREE]
    assert "path 3" in results.reason[3]
    assert results[3].reason_code == cc.Reason.MALFORMED_PATH


def test_nothing_to_check():
    checker = cc.Checker(RINGS, ROBOT)
    assert len(checker.check_paths([])) == len(checker.check_paths(np.empty((0, 5, 3)))) == 0
    assert checker.collides([]).shape == checker.clearance([]).shape == (0,)
    assert checker.check_paths(np.empty((2, 0, 3))).status.tolist() == [UNKNOWN] * 2


@pytest.mark.parametrize(
    "convert",
    [
        lambda paths: paths.astype(np.float32),
        lambda paths: paths.astype(np.int16),
        lambda paths: paths.astype(">f8"),
        lambda paths: np.asfortranarray(paths),
        lambda paths: paths.repeat(2, axis=1)[:, ::2],
        lambda paths: np.frombuffer(paths.tobytes()).reshape(paths.shape),
        lambda paths: np.frombuffer(bytearray(b"x" + paths.tobytes()), offset=1).reshape(paths.shape),
    ],
    ids=["float32", "int16", "big-endian", "fortran", "strided", "read-only", "unaligned"],
)
def test_any_array_will_do_and_is_left_alone(convert):
    checker, plain = cc.Checker(RINGS, ROBOT), PATHS.round()
    paths = convert(plain)
    assert_same(checker.check_paths(paths), checker.check_paths(plain))
    np.testing.assert_array_equal(checker.collides(paths[0]), checker.collides(plain[0]))
    np.testing.assert_array_equal(paths, PATHS.round())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("margin", -0.1),
        ("margin", np.nan),
        ("margin", "0.1"),
        ("tolerance", 0),
        ("tolerance", np.inf),
        ("threads", 0),
        ("threads", 1.5),
        ("budget", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        cc.Checker([], ROBOT, **{name: value})


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda checker: checker.collides([(0, 0)]), r"poses.*\(N, 3\)"),
        (lambda checker: checker.clearance("here"), "poses"),
        (lambda checker: checker.check_path([0, 0, 0]), "path"),
        (lambda checker: checker.check_path(STRAIGHT, mode="fast"), "mode.*sampled"),
        (lambda checker: checker.check_path(STRAIGHT, heading="north"), "heading.*tangent"),
        (lambda checker: checker.check_path(STRAIGHT, "sampled", step=0), "step"),
        (lambda checker: checker.check_path(STRAIGHT, "sampled", step=np.nan), "step"),
        (lambda checker: checker.check_path(STRAIGHT, times=[0]), "times"),
        (lambda checker: checker.check_paths(np.zeros((2, 3))), "paths"),
        (lambda checker: checker.check_paths(None), "paths"),
        (lambda checker: checker.check_paths(STRAIGHT, offsets=[0, 3]), "offsets"),
        (lambda checker: checker.check_paths(STRAIGHT, offsets=[0, 2, 1, 2]), "offsets"),
        (lambda checker: checker.check_paths([STRAIGHT], times=[[0, 1]] * 2), "times"),
        (lambda checker: checker.check_paths([STRAIGHT], times=np.array(1.0)), "times"),
    ],
)
def test_a_malformed_question_is_named(ask, message):
    with pytest.raises(ValueError, match=message):
        ask(cc.Checker([wall(2)], ROBOT))


@pytest.mark.parametrize("clearance", [False, True])
@pytest.mark.parametrize("budget", [2_000, 100_000, 10**9])
def test_an_array_of_paths_is_answered_as_a_list_of_them_is(budget, clearance):
    rng = np.random.default_rng(0)
    checker = cc.Checker(clutter(30, 15.0), cc.box(1, 0.6), budget=budget)
    paths = rng.uniform(0, 15, (100, 1, 3)) + np.linspace(0, 1, 20)[:, None] * rng.normal(size=(100, 1, 3))
    paths[3, 5, 1], paths[4, 0, 0] = np.nan, 1e11
    found, expected = (checker.check_paths(given, clearance=clearance) for given in (paths, list(paths)))
    for field in ("status", "reason_code", "segment", "fraction", "clearance", "obstacle_index", "pose"):
        np.testing.assert_array_equal(getattr(found, field), getattr(expected, field))
    assert cc.Reason.BUDGET in found.reason_code or budget > 2_000


def test_a_pose_of_texts_is_refused_although_they_spell_numbers():
    with pytest.raises(ValueError, match="numbers"):
        cc.Checker([], cc.box(1, 0.6)).is_free(("1", "2", "3"))
