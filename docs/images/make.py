"""Make the manual's pictures again: `python -m docs.images.make`, from the repository's root."""

import math
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from matplotlib import pyplot

import collision_checker as cc
from collision_checker.cli.explore import Explorer
from collision_checker.picture.marks import BLUE, GREEN, GREY, RED, SLATE
from collision_checker.plot import drawing
from test.pages import run_commands, run_python

IMAGES = Path(__file__).resolve().parent
DPI = 110


def pictures_of_the_examples():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        list(run_python(IMAGES.parent / "quick_start.md"))
        list(run_commands(IMAGES.parent / "command_line.md"))
        for picture in Path(folder).glob("*.png"):
            shutil.copy(picture, IMAGES)
        os.chdir(IMAGES)


def close_up():
    racks = [cc.box(10, 1.2).at((x, y, 0)) for x in (7, 21) for y in (2, 6, 10, 14)]
    loads = [cc.box(1.2, 0.8).at((22, 12.75, 0.2)), cc.circle(0.3, (26.5, 11.6))]
    scene = cc.Scene(racks) + cc.Scene(loads, ids=["pallet", "drum"])
    path = [(0, 4), (13, 4), (14, 5), (14, 11), (15, 12), (28, 12)]
    cc.plot.path(cc.Checker(scene, cc.box(1.0, 0.6), margin=0.1), path).savefig(
        IMAGES / "close_up.png", dpi=90
    )


def minkowski():
    a = cc.polygon([(0.0, 0.0), (2.0, 0.2), (2.4, 1.4), (1.0, 2.0), (-0.2, 1.2)])
    b = cc.polygon([(1.5, 0.9), (3.6, 0.2), (3.2, 2.2)])
    cc.plot.minkowski(a, b).savefig(IMAGES / "minkowski.png", dpi=DPI)


def explore():
    explorer = Explorer(pyplot.figure(figsize=(10, 8)))
    explorer.samples.set_val(3)
    explorer.figure.savefig(IMAGES / "explore.png", dpi=90)


def convex_hull(points):
    """By gift wrapping."""
    hull = [min(points, key=tuple)]
    while len(hull) == 1 or (hull[-1] != hull[0]).any():
        others = [point for point in points if (point != hull[-1]).any()]
        offsets = (np.array(others) - hull[-1]) @ [1, 1j]
        hull.append(others[np.argmin(np.angle(offsets / offsets.mean()))])
    return cc.polygon(hull)


def sampled_miss():
    robot = cc.polygon([(-0.4, -0.3), (1.8, -0.3), (1.8, 0.3), (-0.4, 0.3)])
    post = cc.circle(0.06, (1.42, 1.24))
    path = np.array([(0, 0, 0), (0.3, 0.1, math.pi / 2)])
    checker = cc.Checker(cc.Scene([post]), robot)
    ends = [robot.at(pose) for pose in path]
    hull = convex_hull(np.vstack([end.parts[0].points for end in ends]))
    result = checker.check_path(path)

    figure, axes = pyplot.subplots(1, 3, figsize=(10, 3.7), constrained_layout=True)
    axes[0].set_title(f"the two poses: {checker.check_path(path, mode='sampled').status.name}")
    axes[1].set_title(f"their convex hull: {'FREE' if cc.distance(hull, post).distance > 0 else 'COLLISION'}")
    axes[2].set_title(f"the whole motion: {result.status.name}")
    drawing.draw_shape(axes[1], hull, GREY, alpha=1, zorder=1)
    for pose in np.linspace(*path, 200):
        drawing.draw_shape(axes[2], robot.at(pose), GREY, alpha=1, zorder=1)
    drawing.draw_shape(axes[2], robot.at(result.pose), RED, zorder=5)
    for ax in axes:
        drawing.draw_static(ax, checker.scene, drawing.frame(ax, [(-0.4, -0.35), (2.0, 2.0)]))
        for end in ends:
            drawing.draw_shape(ax, end, BLUE, alpha=0.2)
        ax.text(1.55, 1.33, "post")
        ax.set_axis_off()
    figure.savefig(IMAGES / "sampled_miss.png", dpi=DPI)


def advancement():
    robot, reach = cc.box(1.2, 0.6), math.hypot(0.6, 0.3)
    obstacle = cc.polygon([(5.2, 0.1), (6.6, -0.5), (7.6, 0.4), (7.2, 1.7), (5.9, 1.6)])
    start, motion = np.array([0.0, 2.2, -0.9]), np.array([7.0, -1.6, 1.9])

    figure, axes = pyplot.subplots(2, 2, figsize=(10, 5.2), constrained_layout=True)
    fraction, earlier = 0.0, []
    for number, ax in enumerate(axes.flat, start=1):
        placed = robot.at(start + fraction * motion)
        found = cc.distance(placed, obstacle)
        drawing.frame(ax, [(-0.6, -0.4), (7.6, 2.8)])
        drawing.draw_shape(ax, obstacle, SLATE, alpha=1)
        ax.plot(*np.array([start, start + motion])[:, :2].T, ":", color=BLUE)
        for shape in earlier:
            drawing.draw_shape(ax, shape, BLUE, alpha=0.05, linewidth=0.5)
        drawing.draw_shape(ax, placed, BLUE)
        ax.axline(found.point_b, found.point_b + found.normal[::-1] * (-1, 1), color=GREEN, zorder=5)
        ax.plot(*np.transpose([found.point_a, found.point_b]), ".-", color=RED, zorder=6)
        ax.set(
            title=f"{number}. gap {found.distance:.3f} m at {fraction:.1%} of the motion",
            xlabel="",
            ylabel="",
        )
        ax.set(xticks=[], yticks=[])
        # No point of the robot nears the separating line faster than this.
        fraction += found.distance / (motion[:2] @ found.normal + abs(motion[2]) * reach)
        earlier.append(placed)
    figure.supxlabel("Each step ends before any point of the robot could reach the separating line (green).")
    figure.savefig(IMAGES / "advancement.png", dpi=DPI)


if __name__ == "__main__":
    pyplot.switch_backend("agg")
    pictures_of_the_examples()
    close_up()
    minkowski()
    explore()
    sampled_miss()
    advancement()
