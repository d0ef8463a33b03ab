"""What a picture holds, against Shapely. RViz and the plots both draw from it."""

import math

import numpy as np
import pytest
import shapely
from shapely import affinity

import collision_checker as cc
from collision_checker.monitor.faults import Code, Fault
from collision_checker.monitor.guard import Decision
from collision_checker.monitor.pictures import MOST_PER_MARK, Painter
from collision_checker.monitor.settings import Settings
from collision_checker.monitor.verdict import Verdict
from collision_checker.picture import marks
from collision_checker.picture.labels import plate_of
from collision_checker.picture.marks import Label, Mark
from collision_checker.scene import advanced

ROBOT, BODY = cc.box(1.0, 0.6), shapely.geometry.box(-0.5, -0.3, 0.5, 0.3)
AISLE = np.array([(0.0, 0, 0), (4, 0, 0), (10, 0, 0)])
POST = cc.box(1, 1).at((6, 0, 0))
ELL = [(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)]
HOLED = ([(0, 0), (6, 0), (6, 6), (0, 6)], [[(2, 2), (4, 2), (4, 4), (2, 4)]])
FORKS = [(-0.4, -0.3), (1.2, -0.3), (1.2, -0.2), (0.3, -0.2), (0.3, 0.2), (1.2, 0.2), (1.2, 0.3), (-0.4, 0.3)]


def checked(obstacles, poses=AISLE, footprint=ROBOT, times=None, margin=0.0, **options):
    scene = obstacles if isinstance(obstacles, cc.Scene) else cc.Scene(obstacles)
    result = cc.Checker(scene, footprint, margin).check_path(poses, times=times, clearance=True, **options)
    told = {name: getattr(result, name) for name in ("status", "proved", "reason", "clearance", "obstacle")}
    shown = {"scene": scene, "footprint": footprint, "poses": np.asarray(poses, float), "result": result}
    return Verdict(**told, **shown, settings=Settings(margin=margin, **options))


class Seen:
    def __init__(self, picture):
        self.parts = list(picture.parts)
        self.marks = [part for part in self.parts if isinstance(part, Mark) and len(part.points)]
        self.inks = {mark.ink for mark in self.marks}
        self.text = {part.name: part.text for part in self.parts if isinstance(part, Label)}

    def area(self, ink):
        found = [mark.points for mark in self.marks if mark.ink == ink and mark.is_filled]
        return shapely.union_all(shapely.polygons(np.concatenate(found)), grid_size=1e-7)

    def lines(self, ink):
        found = [mark.points for mark in self.marks if mark.ink == ink and not mark.is_filled]
        return shapely.multilinestrings(np.concatenate(found))


def drawn(verdict, painter=None):
    return Seen((painter or Painter()).verdict(verdict))


def assert_matches(found, expected, within=0.01):
    assert found.buffer(within).covers(expected) and expected.buffer(within).covers(found)


def placed(body, pose):
    return affinity.translate(affinity.rotate(body, pose[2], (0, 0), use_radians=True), *pose[:2])


def test_a_collision_shows_how_far_is_free_what_is_hit_and_by_which_part():
    seen = drawn(checked(cc.Scene([POST, cc.circle(1, (6, 4))], ids=["post", "tank"]), margin=0.1))
    assert_matches(seen.area(marks.PROVED), shapely.box(-0.5, -0.3, 5.4, 0.3))
    assert_matches(seen.area(marks.MARGIN), shapely.box(-0.5, -0.3, 5.4, 0.3).buffer(0.1))
    assert_matches(seen.area(marks.ROBOT), BODY)
    assert_matches(seen.area(marks.GHOST), shapely.box(4.4, -0.3, 5.4, 0.3))
    assert_matches(seen.area(marks.HIT), shapely.box(5.5, -0.5, 6.5, 0.5))
    assert seen.lines(marks.CONTACT).bounds[0] > 5.1
    assert seen.lines(marks.RING).centroid.x == pytest.approx(5.5)
    assert seen.lines(marks.BEYOND).bounds == pytest.approx((4.4, -0.3, 10.5, 0.3), abs=0.1)
    assert seen.text == {"verdict": "COLLISION in 4.90 m\nwithin 0.10 m of 'post'", "contact": "post"}


def test_a_turn_that_collides_is_on_the_spot():
    seen = drawn(checked([cc.circle(0.1, (0, 0.5))], [(0, 0, 0), (0, 0, 2)]))
    assert seen.text["verdict"].startswith("COLLISION on the spot")


def test_a_plate_is_framed_all_round():
    frame, plate = plate_of(Label("verdict", marks.RED, "x", np.zeros(2), 1.0, np.array([4.0, 2.0])))
    frame, plate = (shapely.union_all(shapely.polygons(mark.points)) for mark in (frame, plate))
    assert frame.covers(plate.buffer(0.05).boundary) and frame.intersection(plate).area == 0


def test_a_free_path_shows_its_closest_approach():
    seen = drawn(checked(cc.Scene([cc.circle(0.2, (6, 1))], ids=["bin"])))
    assert seen.lines(marks.GAP).geoms[0].bounds == pytest.approx((6, 0.3, 6, 0.8), abs=0.04)
    assert seen.text == {"verdict": "FREE\npasses 0.50 m from 'bin'", "closest_approach": "0.50 m"}
    assert not {marks.HIT, marks.UNCHECKED, marks.BEYOND} & seen.inks


@pytest.mark.parametrize("between", ["straight", "arc"])
@pytest.mark.parametrize(
    ("footprint", "body"),
    [
        (ROBOT, BODY),
        (cc.polygon(FORKS), shapely.geometry.Polygon(FORKS)),
        (cc.circle(0.4, (0.3, 0)), shapely.geometry.Point(0.3, 0).buffer(0.4)),
        (cc.circle(0.4), shapely.geometry.Point(0, 0).buffer(0.4)),
    ],
)
def test_the_green_area_is_what_the_footprint_sweeps(footprint, body, between):
    path = np.array([(0, 0, 3.0), (0, 0, -2.0), (2, -1, 0.5), (3, 2, 2.5), (1, 1, 2.5)])
    places = path[:, 0] + 1j * path[:, 1]
    poses, shares = [], np.linspace(0, 1, 150)
    for start, step, yaw, turn in zip(places, np.diff(places), path[:, 2], np.diff(np.unwrap(path[:, 2]))):
        along = np.expm1(1j * turn * shares) / np.expm1(1j * turn) if turn and between == "arc" else shares
        points = start + step * along
        poses += zip(points.real, points.imag, yaw + turn * shares)
    seen = drawn(checked([], path, footprint, between=between))
    assert_matches(seen.area(marks.PROVED), shapely.union_all([placed(body, p) for p in poses]), 0.04)


@pytest.mark.parametrize(("step", "centres"), [({}, [0, 4, 10]), ({"step": 3.0}, [0, 2, 4, 7, 10])])
def test_sampled_mode_shows_its_samples_and_nothing_between_them_as_free(step, centres):
    seen = drawn(checked([cc.circle(0.05, (5.5, 0))], mode="sampled", **step))
    assert not {marks.PROVED, marks.PROVED_LINE, marks.MARGIN, marks.GAP} & seen.inks
    samples = shapely.union_all([placed(BODY, (x, 0, 0)).boundary for x in centres])
    assert_matches(seen.lines(marks.SAMPLE), samples)
    assert seen.lines(marks.UNCHECKED).distance(shapely.Point(5.5, 0)) < 0.1
    assert seen.text["verdict"].startswith("NOT PROVED")


def test_the_way_to_a_sampled_collision_is_not_proved_either():
    seen = drawn(checked([cc.circle(0.05, (2, 0)), cc.circle(0.05, (10, 0))], mode="sampled"))
    assert marks.PROVED not in seen.inks
    assert seen.lines(marks.SAMPLE).bounds == pytest.approx((-0.5, -0.3, 4.5, 0.3))


@pytest.mark.parametrize(
    ("shape", "region"),
    [
        (cc.polygon(ELL), shapely.geometry.Polygon(ELL)),
        (cc.polygon(ELL[::-1], radius=0.3), shapely.geometry.Polygon(ELL).buffer(0.3)),
        (cc.polygon(*HOLED), shapely.geometry.Polygon(*HOLED)),
        (cc.polygon(*HOLED, radius=0.3), shapely.geometry.Polygon(*HOLED).buffer(0.3)),
        (cc.polygon([(2, 3)] * 3, radius=1), shapely.geometry.Point(2, 3).buffer(1)),
        (cc.capsule((1, 1), (3, 4), 0.5), shapely.geometry.LineString([(1, 1), (3, 4)]).buffer(0.5)),
        (cc.polyline(ELL, 0.3), shapely.geometry.LineString(ELL).buffer(0.3)),
    ],
)
def test_an_obstacle_is_filled(shape, region):
    far = shapely.box(20, 20, 21, 21)
    assert_matches(drawn(checked([shape, far])).area(marks.OBSTACLE), region | far)


def test_a_turned_map_is_filled_and_the_cells_that_are_hit_are_picked_out():
    cells = np.zeros((20, 100), int)
    cells[5:7] = 100
    seen = drawn(checked(cc.Scene.from_grid(cells, 0.1, (6.7, -5, math.pi / 2), outside="free")))
    assert_matches(seen.area(marks.MAP), shapely.box(6, -5, 6.2, 5))
    assert shapely.box(5.99, -1, 6.21, 1).covers(seen.area(marks.HIT))


def test_movers_are_shown_where_they_are_and_where_they_will_be_at_the_contact():
    forklift = cc.drifting(cc.box(1, 1).at((6, -8, 0)), (0, 1, 0))
    walker = cc.moving(cc.box(1, 1), [0, 10], [(0, 5, 0), (10, 5, 0)])
    gone = cc.moving(cc.box(1, 1), [0, 1], [(9, 9, 0), (9, 9, 0)], after="vanish")
    scene = advanced(cc.Scene([cc.circle(1, (0, 9))]) + cc.Scene([walker, forklift, gone]), 2.0)
    seen = drawn(checked(scene, times=[0, 4, 10.0]))
    assert_matches(
        seen.area(marks.MOVER), shapely.box(5.5, -6.5, 6.5, -5.5) | shapely.box(1.5, 4.5, 2.5, 5.5)
    )
    assert_matches(seen.area(marks.HIT), shapely.box(5.5, -1.3, 6.5, -0.3))
    assert seen.lines(marks.TRACK).buffer(0.01).covers(shapely.box(6.7, 4.5, 7.7, 5.5).boundary)
    assert seen.text["verdict"].startswith("COLLISION in 5.20 m and 5.2 s")


def test_unknown_with_no_plan_is_told_at_the_robot():
    verdict = Verdict(footprint=ROBOT, robot=(40.0, 7.0, 0.0)).unknown(Fault(Code.STALE_DATA, "it is silent"))
    (label,) = (part for part in drawn(verdict).parts if isinstance(part, Label))
    assert (label.text, label.colour) == ("UNKNOWN\nit is silent", marks.AMBER)
    assert math.dist(label.centre, (40, 7)) < 3


@pytest.mark.parametrize("side", [1, -1])
def test_no_label_hides_what_is_hit(side):
    rack = shapely.box(-3, 0.8, 5, 2) if side > 0 else shapely.box(-3, -2, 5, -0.8)
    seen = drawn(checked([rack], [(0, 0, 0), (3, 0, 0), (4, side, 0)]))
    labels = [part for part in seen.parts if isinstance(part, Label)]
    plates = [shapely.box(*(each.centre - each.size / 2), *(each.centre + each.size / 2)) for each in labels]
    assert len(plates) == 2 and not rack.intersects(plates).any()


def test_a_long_path_has_larger_text():
    def letter(length):
        return Painter().verdict(checked([], [(0, 0, 0), (length, 0, 0)])).canvas.letter

    assert letter(40) == pytest.approx(2 * letter(20))


def test_the_guard_shows_its_stopping_sweep_and_what_limits_it():
    scene = cc.Scene([cc.capsule((2, -1), (2, 1))], ids=["wall"])
    result = cc.Guard(ROBOT).limit(scene, (0, 0, 0), (1.4, 0, 0), (2, 0, 0))
    decision = Decision(0, Fault(result.reason_code, result.reason), result, "wall", scene, ROBOT)
    seen = Seen(Painter().decision(decision, 0.05))
    assert 0.5 + 1.4**2 / 2 < seen.area(marks.PROVED).bounds[2] < 1.95
    assert seen.lines(marks.RING).centroid.coords[0] == pytest.approx((2, result.point[1]))
    assert seen.text["decision"].startswith(f"SLOWED to {result.share:.0%}")


def test_a_stop_that_comes_too_late_is_not_green():
    scene = cc.Scene([cc.capsule((1, -1), (1, 1))])
    result = cc.Guard(ROBOT).limit(scene, (0, 0, 0), (2, 0, 0), (2, 0, 0))
    decision = Decision(0, Fault(result.reason_code, result.reason), result, "0", scene, ROBOT)
    seen = Seen(Painter().decision(decision, 0.05))
    assert marks.PROVED not in seen.inks and seen.lines(marks.UNCHECKED).bounds[2] > 2


def test_a_large_world_is_bounded_and_drawn_where_it_matters():
    rng = np.random.default_rng(0)
    speckle = cc.Scene.from_grid(100 * (rng.random((600, 600)) < 0.1), 0.5, (-100, 1, 0), outside="free")
    centres = rng.uniform((-100, -300), (200, -1), (20_000, 2))
    discs = cc.Scene.from_arrays(centres, np.arange(20_001), radii=0.2)
    crowd = cc.Scene([cc.drifting(cc.circle(0.2, centre), (0, -1, 0)) for centre in centres[:300]])
    scene, painter = speckle + discs + crowd, Painter()
    for x in (0, 150):
        poses = np.linspace((x, 0, 0), (x + 1, 0, 0), 30_000)
        poses[1::2, 2] = 0.3
        verdict = checked(scene + cc.Scene([POST.at((x - 4.2, 0, 0))]), poses, times=poses[:, 0] - x)
        seen = drawn(verdict, painter)
        assert max(len(mark.points) for mark in seen.marks) <= MOST_PER_MARK
        for name in ("map", "obstacles"):
            points = np.concatenate([m.points.reshape(-1, 2) for m in seen.marks if m.name == name])
            assert len(points) > 1000 and np.hypot(*(points - (x, 0)).T).max() < 100


def test_of_a_crowd_the_nearest_movers_are_shown():
    crowd = [cc.drifting(cc.circle(0.2, (0, y)), (1, 0, 0)) for y in range(300, 1, -1)]
    seen = drawn(checked(cc.Scene([POST.at((0, -9, 0))]) + cc.Scene(crowd), times=[0, 4, 10]))
    assert seen.area(marks.MOVER).bounds == pytest.approx((-0.2, 1.8, 0.2, 51.2), abs=0.02)


def test_a_changed_layer_is_drawn_anew():
    painter = Painter()
    for y in range(2, 12):
        seen = drawn(checked([POST.at((0, y, 0))]), painter)
        assert_matches(seen.area(marks.OBSTACLE), shapely.box(5.5, y - 0.5, 6.5, y + 0.5))
