import pytest
from matplotlib.backend_bases import MouseButton, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from collision_checker.cli.explore import Explorer


@pytest.fixture
def explorer():
    canvas = FigureCanvasAgg(Figure(figsize=(10, 8), dpi=60))
    return Explorer(canvas.figure)


def send(ax, name, point, **details):
    canvas = ax.figure.canvas
    canvas.callbacks.process(name, MouseEvent(name, canvas, *ax.transData.transform(point), **details))


def drag(ax, start, end, button=MouseButton.LEFT):
    send(ax, "button_press_event", start, button=button)
    send(ax, "motion_notify_event", end)
    send(ax, "button_release_event", end, button=button)


def test_the_difference_follows_a_dragged_polygon(explorer):
    assert "outside" in explorer.difference_ax.get_title()
    drag(explorer.shapes_ax, (1.4, 0.4), (-0.5, 0.2))
    send(explorer.shapes_ax, "motion_notify_event", (2, 2))
    assert explorer.poses[1] == pytest.approx((-0.5, 0.2, 0), abs=0.05)
    assert "inside" in explorer.difference_ax.get_title()


def test_the_right_button_and_the_wheel_turn_a_polygon(explorer):
    drag(explorer.shapes_ax, (2.0, 0.4), (1.4, 1.4), MouseButton.RIGHT)
    send(explorer.shapes_ax, "scroll_event", (1.4, 0.4), step=-4)
    assert explorer.poses[1] == pytest.approx((1.4, 0.4, 1.047), abs=0.1)


def test_the_difference_has_the_vertices_of_both(explorer):
    explorer.vertices[0].set_val(7)
    (outline,) = explorer.difference_ax.collections[0].get_paths()
    assert len({tuple(vertex) for vertex in outline.vertices}) == 7 + 3


def test_thin_samples_miss_the_wall_until_the_path_is_dragged_clear(explorer):
    assert explorer.path_ax.get_title().split() == ["sampled:", "COLLISION", "continuous:", "COLLISION"]
    explorer.samples.set_val(3)
    assert "the samples miss it" in explorer.path_ax.get_title()
    drag(explorer.path_ax, (8.0, 1.9), (6.0, 0.4))
    assert explorer.path_ax.get_title().split() == ["sampled:", "FREE", "continuous:", "FREE"]
