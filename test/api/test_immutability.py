"""A change to a public object takes effect or raises. It is never ignored."""

import copy
import enum
import inspect
import pickle

import numpy as np
import pytest

import collision_checker as cc

from .common import ROBOT

FRAME = cc.polygon([(2, -2), (6, -2), (6, 2), (2, 2)], holes=[[(3, -1), (5, -1), (5, 1)]])
PATH = [(0, 0, 0), (4, 0, 0)]


def checker():
    return cc.Checker([FRAME], ROBOT)


def mover():
    return cc.moving(ROBOT, [0, 1], PATH)


# These answer from what they have built, which a write to an array would not reach.
BUILT = {
    "Checker": checker,
    "Convex": lambda: cc.three_d.Convex([(0, 0, 0)], 1.0),
    "Handle": lambda: checker().handle,
    "Mover": mover,
    "Outside": lambda: cc.outside(FRAME),
    "PathResults": lambda: checker().check_paths([PATH]),
    "Scene": lambda: cc.Scene([FRAME]),
    "Shape": lambda: FRAME.at((1, 0, 0)),
    "SweepAndPrune": cc.SweepAndPrune,
}
# These are only their fields, and the arrays are the caller's own.
ANSWERS = {
    "BlockedStretches": lambda: checker().blocked_stretches(PATH),
    "Conflicts": lambda: cc.find_conflicts([mover(), mover()]),
    "Distance": lambda: cc.distance(ROBOT, FRAME),
    "Distance in 3D": lambda: cc.three_d.distance([0, 0, 0], [1, 0, 0]),
    "GuardResult": lambda: cc.Guard(ROBOT).limit(cc.Scene([FRAME]), (0, 0, 0), (0, 0, 0), (1, 0, 0)),
    "Nearest": lambda: checker().nearest(PATH),
    "PathResult": lambda: checker().check_path(PATH),
    "RayHits": lambda: cc.Scene([FRAME]).cast_rays([(0, 0)], [(4, 0)]),
}
EXAMPLES = BUILT | ANSWERS


def public_names(item):
    return [name for name in {*dir(item), *getattr(item, "__dataclass_fields__", ())} if name[0] != "_"]


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from arrays_in(member)


def arrays_of(item):
    return [array for name in sorted(public_names(item)) for array in arrays_in(getattr(item, name))]


def test_every_public_class_has_an_example():
    items = [getattr(module, name) for module in (cc, cc.three_d) for name in module.__all__]
    classes = {item for item in items if inspect.isclass(item) and not issubclass(item, enum.Enum)}
    assert classes - {type(make()) for make in EXAMPLES.values()} == {cc.Guard}  # test/guard has its own


@pytest.mark.parametrize("kind", EXAMPLES)
def test_no_attribute_can_be_set_or_deleted(kind):
    item = EXAMPLES[kind]()
    for name in [*public_names(item), "margn"]:
        with pytest.raises(AttributeError):
            setattr(item, name, 0.5)
        with pytest.raises(AttributeError):
            delattr(item, name)


@pytest.mark.parametrize("kind", sorted(set(BUILT) - {"Handle"}))
def test_no_array_can_be_written_even_in_a_copy(kind):
    item = BUILT[kind]()
    arrays_of(item)  # so that what is cached is copied too
    for each in (item, copy.deepcopy(item), pickle.loads(pickle.dumps(item))):
        assert not any(array.flags.writeable for array in arrays_of(each))


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_write_to_an_answers_array_stays_there_and_reaches_no_other(kind):
    answer, before = ANSWERS[kind](), copy.deepcopy(arrays_of(ANSWERS[kind]()))
    for array in arrays_of(answer):
        if array.flags.writeable:
            array[...] = 7
    assert all((array == 7).all() for array in arrays_of(answer) if array.flags.writeable)
    np.testing.assert_equal(arrays_of(ANSWERS[kind]()), before)
