"""The parts of a picture, and its palette."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array

# Middle tones, which show on a white map and on a dark ground. All are opaque: RViz blotches where
# translucent triangles overlap.
GREEN, PALE_GREEN, RED, AMBER = "#00a070", "#a3e3cd", "#e03c14", "#f0a800"
BLUE, PURPLE, SLATE, GREY = "#1f78e0", "#a565d6", "#76819a", "#a0a0a0"
WHITE, BLACK, DARK_RED = "#ffffff", "#16181d", "#9c1030"


class Ink(NamedTuple):
    colour: str
    level: int  # the higher lies on top
    width: float = 0.08  # of a line, in letters
    meaning: str = ""  # for a legend


MARGIN = Ink(PALE_GREEN, 1, meaning="margin")
PROVED = Ink(GREEN, 2, meaning="proved free")
BEYOND = Ink(GREY, 3, 0.06, "past the contact")
PROVED_LINE, UNPROVED_LINE = Ink(PALE_GREEN, 3), Ink(GREY, 3)
MAP = OBSTACLE = Ink(SLATE, 4)
UNCHECKED = Ink(AMBER, 5, 0.07, "not proved")  # over the obstacles, which it may pass through
SAMPLE = Ink(GREEN, 6, 0.16, "free sample")
TRACK, MOVER = Ink(PURPLE, 6), Ink(PURPLE, 6, meaning="mover")
LEADER = 7
HIT_HALO, HIT = Ink(WHITE, 7, 0.3), Ink(RED, 8, 0.12, "what is hit")
ROBOT, HEADING = Ink(BLUE, 9, meaning="robot"), Ink(WHITE, 10)
GHOST, GHOST_EDGE, GHOST_MARGIN = Ink(WHITE, 11), Ink(BLACK, 12), Ink(RED, 10, 0.06)
RING_HALO, RING = Ink(WHITE, 9, 0.24), Ink(RED, 10, 0.12)
BLOCKED, BLOCKED_ROBOT = Ink(DARK_RED, 10, 0.24, "blocked"), Ink(DARK_RED, 10, 0.06)
CONTACT, GAP = Ink(RED, 13, 0.24), Ink(BLUE, 13, 0.13)
PLATE = 14


class Mark(NamedTuple):
    """Anticlockwise triangles, (M, 3, 2), or segments, (M, 2, 2). RViz offers a switch for each name."""

    name: str
    ink: Ink
    points: Array

    @property
    def is_filled(self) -> bool:
        return bool(self.points.shape[1] == 3)


class Label(NamedTuple):
    """Coloured text on a white plate."""

    name: str
    colour: str
    text: str
    centre: Array
    letter: float
    size: Array  # of the plate


class Canvas(NamedTuple):
    letter: float  # the height of a caption's line in metres, which sets the size of all that has none
    bounds: Array  # the lowest and highest corner, within which labels try to stay
    focus: Array
    limit: int  # a mark has at most so many triangles or segments

    @property
    def pixel(self) -> float:
        """Detail finer than this is not drawn."""
        return self.letter / 40

    def trimmed(self, points: Array) -> Array:
        return points if len(points) <= self.limit else points[nearest(points, self.focus, self.limit)]


class Picture(NamedTuple):
    canvas: Canvas
    parts: Iterator[Mark | Label]  # each is made when it is asked for, so that drawing can pause in between


def text_colour(colour: str) -> str:
    """Legible on a plate, and beside it too: RViz turns text with the view, but not its plate."""
    return {AMBER: "#b87400", GREEN: "#008a60"}.get(colour, colour)


def rgba(colour: str) -> tuple[float, ...]:
    return (*(channel / 255 for channel in bytes.fromhex(colour[1:])), 1.0)


def nearest(points: Array, focus: Array, count: int) -> Array:
    """The indices of so many triangles or segments, nearest first. A long wall is near all along it."""
    corners = np.moveaxis(points - focus, 1, 0)
    apart = np.maximum(np.maximum(np.minimum.reduce(corners), -np.maximum.reduce(corners)), 0)
    distances = np.hypot(apart[:, 0], apart[:, 1])
    near = np.argpartition(distances, min(count, len(distances) - 1))[:count]
    return near[np.argsort(distances[near])]


def chain(points: Array) -> Array:
    """The segments from each point to the next."""
    return np.stack([points[..., :-1, :], points[..., 1:, :]], axis=-2).reshape(-1, 2, 2)


def ring(name: str, centre: Array, canvas: Canvas) -> Iterator[Mark]:
    """What draws the eye to a point. Its halo sets it off from a red obstacle."""
    segments = chain(centre + 1.5 * canvas.letter * unit(np.linspace(0, 2 * np.pi, 41)))
    return (Mark(name, ink, segments) for ink in (RING_HALO, RING))


def unit(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def between(first: Array, second: Array) -> Array:
    """The triangles that segments pass over towards their right, as each of `first` moves to `second`."""
    a, b, c, d = first[..., 0, :], second[..., 0, :], second[..., 1, :], first[..., 1, :]
    triangles = np.stack([a, b, c, a, c, d], axis=-2).reshape(-1, 3, 2)
    u, v = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return triangles[u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0] > 1e-12]


def enumerated(counts: Array) -> tuple[Array, Array]:
    """For groups of these sizes, each member's group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
