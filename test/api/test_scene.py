import numpy as np
import pytest

import collision_checker as cc
from collision_checker.scene import layers_of

from .common import BROADPHASES, ROBOT, STRAIGHT, assert_same, clutter, rectangle, wall, wanderings

RINGS = clutter()
OFFSETS = np.arange(len(RINGS) + 1) * 5


def answers(scene):
    return cc.Checker(scene, ROBOT).check_paths(wanderings(200, 10), clearance=True)


@pytest.mark.parametrize("broadphase", BROADPHASES)
def test_every_broadphase_and_constructor_gives_the_same_answers(broadphase):
    expected = answers(cc.Scene(RINGS))
    assert 20 < expected.free.sum() < 180
    assert_same(answers(cc.Scene(iter(RINGS), broadphase=broadphase)), expected)
    assert_same(answers(cc.Scene.from_arrays(RINGS.reshape(-1, 2), OFFSETS, broadphase=broadphase)), expected)


@pytest.mark.parametrize("broadphase", BROADPHASES)
def test_sizes_from_millimetres_to_kilometres(broadphase):
    sizes = 10.0 ** np.arange(-3, 5)
    scene = cc.Scene([rectangle(3 * size, 0, 4 * size, size) for size in sizes], broadphase=broadphase)
    paths = [[(3.5 * size, -size, 0), (3.5 * size, size, 0)] for size in sizes]
    results = cc.Checker(scene, cc.circle(0), tolerance=1e-6).check_paths(paths)
    assert results.obstacle_index.tolist() == list(range(len(sizes)))


def test_arrays_may_carry_radii_and_ids():
    scene = cc.Scene.from_arrays([(9, 9), (3, 0)], [0, 1, 2], radii=[0, 0.5], ids=["post", "drum"])
    result = cc.Checker(scene, ROBOT).check_path(STRAIGHT)
    assert (result.obstacle, result.fraction) == ("drum", pytest.approx(0.5, abs=1e-4))


def test_ids_from_an_array_read_as_plain_text():
    scene = cc.Scene([wall(2)], ids=np.array(["wall"]))
    assert cc.Checker(scene, ROBOT).check_path(STRAIGHT).reason == "hits obstacle 'wall'"


def test_layers_answer_as_one_scene():
    layered, whole = (
        answers(cc.Scene(RINGS[:70]) + cc.Scene([]) + cc.Scene(RINGS[70:])),
        answers(cc.Scene(RINGS)),
    )
    free = whole.free
    np.testing.assert_array_equal(layered.status, whole.status)
    np.testing.assert_allclose(layered.clearance[free], whole.clearance[free], atol=1e-3)
    np.testing.assert_allclose(layered.travelled[~free], whole.travelled[~free], atol=1e-3)


def test_the_first_contact_may_be_in_any_layer():
    near, far = cc.Scene([wall(9), wall(2)]), cc.Scene([wall(3)], ids=["far"])
    assert len(near + far) == 3
    assert cc.Checker(near + far, ROBOT).check_path(STRAIGHT).obstacle == 1
    assert cc.Checker(far + near, ROBOT).check_path(STRAIGHT).obstacle == 2
    assert cc.Checker(near + far, ROBOT).check_path(STRAIGHT[::-1]).obstacle == "far"


def test_adding_rebuilds_neither_index_and_changes_neither_scene():
    fixed, live = cc.Scene([wall(9)]), cc.Scene([wall(2)])
    assert list(map(id, layers_of(fixed + live))) == list(map(id, layers_of(fixed) + layers_of(live)))
    assert cc.Checker(fixed, ROBOT).check_path(STRAIGHT).free


def test_a_scene_keeps_its_own_arrays():
    vertices, offsets, ids = wall(2), np.array([0, 4]), ["wall"]
    scene = cc.Scene.from_arrays(vertices, offsets, ids=ids)
    vertices[:], offsets[:], ids[:] = np.nan, 99, ["other"]
    assert cc.Checker(scene, ROBOT).check_path(STRAIGHT).obstacle == "wall"


@pytest.mark.parametrize("scene", [cc.Scene([]), cc.Scene.from_arrays(np.empty((0, 2)), [0])])
def test_with_no_obstacles_clearance_is_infinite(scene):
    checker = cc.Checker(scene, ROBOT)
    result = checker.check_path(STRAIGHT, clearance=True)
    assert (result.free, result.clearance, result.obstacle) == (True, np.inf, None)
    assert checker.clearance([(0, 0, 0)]).tolist() == [np.inf]
    assert checker.collides([(0, 0, 0), (np.nan, 0, 0)]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cc.Scene([wall(1), [(0, np.nan)]]), "obstacle 1"),
        (lambda: cc.Scene([wall(1), []], ids=["wall", "pallet"]), "obstacle 'pallet'"),
        (lambda: cc.Scene([wall(1), None]), "obstacle 1"),
        (lambda: cc.Scene([wall(1)], ids=["a", "b"]), "2 ids for 1"),
        (lambda: cc.Scene([wall(1)], ids=5), "ids"),
        (lambda: cc.Scene(ROBOT), "must be a list"),
        (lambda: cc.Scene([], broadphase="tree"), "spatial_hash"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 5]), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), [1, 4]), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 9, 4]), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, -1, 4]), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), np.array([0, 2**63, 4], np.uint64)), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 1.5, 4]), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), []), "offsets"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 4, 4]), "obstacle 1 has no points"),
        (lambda: cc.Scene.from_arrays([(0, 0), (np.inf, 0)], [0, 1, 2]), "obstacle 1.*finite"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 2, 4], radii=[0, np.nan]), "obstacle 1.*radius"),
        (lambda: cc.Scene.from_arrays(wall(1), [0, 2, 4], radii=[1]), "radius"),
    ],
)
def test_a_malformed_obstacle_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
