"""Pictures are tested by the colour that they have at a place."""

import math

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

import collision_checker as cc
from collision_checker.picture.marks import BLUE, DARK_RED, GREEN, RED, SLATE, WHITE
from collision_checker.plot.drawing import UNKNOWN

ROBOT = cc.box(1.0, 0.6)
STRAIGHT = [(0, 0, 0), (10, 0, 0)]


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def colours(figure, *points):
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())[::-1]
    return [to_hex(pixels[int(y), int(x)] / 255) for x, y in figure.axes[0].transData.transform(points)]


def ring_of(figure):
    """The centre of the ring around the contact."""
    *_, ring, _leader = (drawn for drawn in figure.axes[0].collections if drawn.get_label() == "contact")
    return ring.get_paths()[0].vertices.mean(axis=0)


@pytest.mark.parametrize(
    "shape",
    [
        cc.polygon([(0, 0), (0, 4), (4, 4), (4, 0)], holes=[[(1, 1), (1, 3), (3, 3), (3, 1)]]),
        cc.polygon([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)], radius=0.5),
        cc.polygon([(0, 0), (0, 3), (2, 0), (1, 0)], radius=0.7),
        cc.polygon([(0, 0), (4, 4), (4, 0), (0, 4)]),
        cc.polygon([(0, 0), (4, 4), (4, 0), (0, 4)], radius=0.4),
        cc.polygon([(0, 0), (0, 6), (6, 6), (6, 0)], holes=[[(0, 0), (1, 4), (4, 4), (4, 1)]], radius=0.4),
        cc.polygon([(0, 0), (4, 0), (4, 4), (2.2, 4), (2, 3.6), (1.8, 4), (0, 4)], radius=1.5),
        cc.polyline([(0, 0), (4, 0), (4, 4)], radius=0.5),
        cc.polyline([(0, 0), (4, 0), (4, 4), (2, 4), (2, -2)], radius=0.3),
        cc.capsule((0, 0), (3, 2), 1),
        cc.circle(2, (4e9, 4e9)),
    ],
)
def test_a_shape_is_painted_where_it_is(shape):
    points = np.random.default_rng(0).uniform(*np.reshape(shape.bounds, (2, 2)), (300, 2))
    inside = shape.contains(points)
    neighbours = [shape.contains(points + (dx, dy)) for dx in (-0.05, 0.05) for dy in (-0.05, 0.05)]
    off_the_edge = (neighbours == inside).all(axis=0)
    painted = colours(cc.plot.scene(cc.Scene([shape])), *points[off_the_edge])
    assert painted == np.where(inside[off_the_edge], SLATE, WHITE).tolist()


def test_only_the_parts_in_view_are_drawn_and_one_that_surrounds_it_is():
    far = [cc.circle(1, (100 * number, 500)) for number in range(50)]
    ground = cc.polygon([(-99, -99), (99, -99), (0, 99)])
    axes = cc.plot.path(cc.Checker([*far, ground], ROBOT), STRAIGHT).axes[0]
    (path,) = axes.collections[0].get_paths()
    assert set(map(tuple, path.vertices)) == {(-99, -99), (99, -99), (0, 99)}


def test_a_turned_grid_is_painted_where_it_is():
    scene = cc.Scene.from_grid([[100, 0, -1], [0, 0, 0]], 1.0, origin=(5, 0, math.pi / 2))
    painted = colours(cc.plot.scene(scene), (4.5, 0.5), (4.5, 1.5), (4.5, 2.5), (3.5, 0.5), (5.1, 1))
    assert painted == [SLATE, WHITE, UNKNOWN, WHITE, UNKNOWN]


def test_a_thin_wall_shows_on_a_large_map():
    for column in range(1500, 1506):
        cells = np.zeros((3000, 3000), dtype=np.int8)
        cells[:, column] = 100
        figure = cc.plot.scene(cc.Scene.from_grid(cells, 1.0))
        assert set(colours(figure, *((x, 1000) for x in range(1480, 1520)))) != {WHITE}


def test_a_collision_shows_the_sweep_the_contact_and_the_clearance():
    figure = cc.plot.path(cc.Checker(cc.Scene([cc.circle(0.5, (6, 0))], ids=["post"]), ROBOT), STRAIGHT)
    assert colours(figure, (2.2, 0.15), (2.2, 0.6), (6.2, 0.2)) == [GREEN, WHITE, RED]
    assert ring_of(figure) == pytest.approx((5.5, 0), abs=1e-3)
    assert "post" in figure.axes[0].get_title() and figure.axes[1].lines[-1].get_color() == RED
    travelled, gaps = figure.axes[1].lines[0].get_data()
    assert gaps[travelled < 5] == pytest.approx(5 - travelled[travelled < 5], abs=1e-3)


def test_a_free_path_shows_its_closest_approach_however_far():
    figure = cc.plot.path(cc.Checker(cc.Scene([cc.circle(0.5, (6, 9))]), ROBOT), [(0, 0), (10, 0)])
    assert colours(figure, (6, 3)) == [BLUE] and [text.get_text() for text in figure.axes[0].texts] == [
        "8.20 m"
    ]
    assert figure.axes[0].get_ylim()[1] > 8.5 and figure.axes[1].lines[-1].get_color() == BLUE


def test_a_long_path_gets_a_close_up_of_its_contact():
    checker = cc.Checker(cc.Scene([cc.circle(0.5, (26, 0))]), ROBOT)
    assert len(cc.plot.path(checker, STRAIGHT[::-1] * np.array(0.5) + (22, 0, 0)).axes) == 2
    whole, _, close_up = cc.plot.path(checker, [(0, 0, 0), (40, 0, 0)]).axes
    (left, right), (start, end) = close_up.get_xlim(), whole.get_xlim()
    assert 22 < left < 24.5 and 25.5 < right < 28 and start < 0 and end > 40


@pytest.mark.parametrize("length", [10, 40])
def test_the_title_and_its_plate_fit_the_figure(length):
    figure = cc.plot.path(cc.Checker([cc.circle(0.5, (6, 0))], ROBOT), [(0, 0, 0), (length, 0, 0)])
    figure.canvas.draw()
    assert figure.axes[0].title.get_bbox_patch().get_window_extent().y1 < figure.bbox.y1 - 1


def test_a_timed_path_meets_a_mover_where_it_then_is():
    checker = cc.Checker(cc.Scene([cc.drifting(cc.circle(0.5, (11, 0)), (-1, 0, 0))]), ROBOT)
    figure = cc.plot.path(checker, STRAIGHT, times=[0, 10])
    assert ring_of(figure) == pytest.approx((5.5, 0), abs=1e-3)
    travelled, gaps = figure.axes[1].lines[0].get_data()
    assert gaps[travelled < 5] == pytest.approx(10 - 2 * travelled[travelled < 5], abs=2e-3)


@pytest.mark.parametrize(
    ("path", "title"),
    [
        (np.empty((0, 3)), "UNKNOWN"),
        ([(0, math.nan, 0)], "UNKNOWN"),
        ([(1, 1, 1)], "FREE"),
        (STRAIGHT, "FREE"),
    ],
)
def test_a_point_in_an_empty_scene_still_gets_a_picture(path, title):
    figure = cc.plot.path(cc.Checker(cc.Scene([]), cc.circle(0)), path)
    figure.canvas.draw()
    assert figure.axes[0].get_title().startswith(title)


def test_the_penetration_vector_runs_from_the_origin_to_the_nearest_edge():
    left, right = cc.plot.minkowski(cc.box(2, 2), cc.box(2, 2).at((1.5, 0.2, 0))).axes
    (arrow,) = right.texts
    assert arrow.xyann == (0, 0) and arrow.xy == pytest.approx((0.5, 0))
    assert left.get_title() == "0.500 m deep" and "inside" in right.get_title()


def test_an_arc_is_swept_along_its_curve_beside_its_margins():
    checker = cc.Checker([cc.circle(0.2, (0, 5))], ROBOT, 0.1)
    figure = cc.plot.path(checker, [(0, 0, 0), (5, 5, math.pi / 2)], between="arc", margins=[0, 0.4])
    assert colours(figure, (2.5, 2.5)) == [WHITE] != colours(figure, (3.68, 1.32))
    gaps, margins = (line.get_xydata() for line in figure.axes[1].lines[:2])
    assert gaps[:, 1] == pytest.approx(4.5)
    assert margins[[0, -1]].ravel() == pytest.approx([0, 0.1, 2.5 * math.pi, 0.5])


def bands(figure, label="blocked"):
    drawn = [each for each in figure.axes[1].collections if each.get_label() == label]
    return np.array([path.vertices[:2, 0] for each in drawn for path in each.get_paths()]).reshape(-1, 2)


def spans(*rows):
    return pytest.approx(np.reshape(rows, (-1, 2)), abs=2e-3)


POSTS = [cc.circle(0.2, (3, 0)), cc.circle(0.2, (7, 0))]


@pytest.mark.parametrize("options", [{}, {"mode": "sampled"}, {"mode": "sampled", "step": 0.5}])
def test_every_blocked_stretch_is_marked_whatever_the_samples_saw(options):
    figure = cc.plot.path(cc.Checker(POSTS, ROBOT, 0.1), STRAIGHT, **options)
    assert bands(figure) == spans((2.2, 3.8), (6.2, 7.8))
    is_marked = [colour == DARK_RED for colour in colours(figure, (3.6, 0), (5, 0), (7.5, 0), (8.2, 0))]
    assert is_marked == [True, False, True, False]


def test_a_free_path_has_no_stretch():
    figure = cc.plot.path(cc.Checker(POSTS, ROBOT), [(0, 2), (10, 2)])
    assert not len(bands(figure)) and "blocked" not in [
        each.get_label() for each in figure.axes[0].collections
    ]


def test_stretches_follow_the_margins():
    checker = cc.Checker([cc.capsule((0, 0.6), (10, 0.6))], ROBOT, 0.1)
    assert bands(cc.plot.path(checker, STRAIGHT, margins=[0, 0.4])) == pytest.approx(
        np.array([(5, 10)]), abs=5e-3
    )


def test_a_stretch_follows_its_arc():
    def on_arc(length):
        return 5 * math.sin(length / 5), 5 - 5 * math.cos(length / 5)

    checker = cc.Checker([cc.circle(0.2, on_arc(2)), cc.circle(1, on_arc(6))], cc.circle(0.1))
    figure = cc.plot.path(checker, [(0, 0, 0), (5, 5, math.pi / 2)], between="arc")
    half = 10 * math.asin(0.11)
    assert bands(figure) == spans((1.7, 2.3), (6 - half, 6 + half))
    assert colours(figure, on_arc(6)) == [DARK_RED]


@pytest.mark.parametrize("side", [-1, 1])
def test_a_half_turn_is_marked_on_the_side_that_is_blocked(side):
    checker = cc.Checker([cc.circle(0.5, (2 * side, 2))], cc.circle(0.1))
    figure = cc.plot.path(checker, [(0, 0, 0), (0, 4, math.pi)], between="arc")
    assert colours(figure, (2 * side, 2)) == [DARK_RED] and bands(figure).mean() == pytest.approx(
        math.pi, 1e-3
    )
    marked = [each.get_paths()[0] for each in figure.axes[0].collections if each.get_label() == "blocked"]
    assert all((side * path.vertices[:, 0] > 1).all() for path in marked)


def test_a_blocked_turn_at_a_corner_is_marked():
    checker = cc.Checker([POSTS[0], cc.circle(0.02, (10.56, 0))], ROBOT)
    figure = cc.plot.path(checker, [(0, 0, 0), (10, 0, 0), (10, 5, 0)], heading="tangent")
    assert bands(figure) == spans((2.3, 3.7), (10, 10)) and colours(figure, (10, 0)) == [DARK_RED]


def test_a_path_that_only_turns_is_charted_by_its_angle():
    checker = cc.Checker([cc.circle(0, (0, 1))], cc.capsule((0, 0), (2, 0), 0.1))
    figure = cc.plot.path(checker, [(0, 0, 0), (0, 0, 3)])
    assert bands(figure) == spans(math.pi / 2 - 0.1, math.pi / 2 + 0.1)


def test_among_movers_a_wait_is_charted_by_its_time():
    movers = [cc.drifting(cc.circle(0.2, (5, y)), (0, 1, 0)) for y in (-7, -12)]
    path = [(0, 0), (5, 0), (5, 0), (10, 0)]
    figure = cc.plot.path(cc.Checker(movers, ROBOT), path, times=[0, 5, 15, 20])
    assert figure.axes[1].get_xlabel() == "time (s)" and bands(figure) == spans((6.5, 7.5), (11.5, 12.5))
    assert figure.axes[1].lines[-1].get_xdata() == pytest.approx(6.5, abs=1e-3)


@pytest.mark.parametrize("mode", ["continuous", "sampled"])
def test_a_contact_that_is_left_is_not_marked(mode):
    wall = cc.capsule((-0.53, -2), (-0.53, 2))

    def marked(obstacles, start):
        return bands(cc.plot.path(cc.Checker(obstacles, ROBOT, 0.1), STRAIGHT, mode, start=start))

    assert marked([wall], "blocked") == spans(0, 0.07) and not len(marked([wall], "leave"))
    assert marked([wall, *POSTS], "leave") == spans((2.2, 3.8), (6.2, 7.8))


def test_a_path_of_one_pose_is_a_stretch():
    assert bands(cc.plot.path(cc.Checker(POSTS, ROBOT), [(3, 0, 0)])) == spans(0, 0)


def test_stretches_that_are_not_determined_are_not_called_blocked():
    posts = [cc.circle(0.2, (x, 0)) for x in range(3, 3000, 3)]
    path = np.column_stack([np.arange(3000), np.zeros((3000, 2))])
    figure = cc.plot.path(cc.Checker(posts, ROBOT, budget=100_000), path)
    assert figure.axes[0].get_title().startswith("COLLISION") and not len(bands(figure))
    assert bands(figure, "stretches not determined") == spans(0, 2999)


def test_the_curve_shows_a_dip_between_its_samples():
    checker = cc.Checker([cc.circle(0.1, (1001, 0.5)), cc.circle(0.1, (2001, 0.7))], cc.circle(0.1))
    travelled, gaps = cc.plot.path(checker, [(0, 0), (14_990, 0)]).axes[1].lines[0].get_data()
    assert np.column_stack([travelled, gaps])[gaps < 0.6] == pytest.approx(
        np.array([(1001, 0.3), (2001, 0.5)]), abs=0.03
    )
