"""python -m test.guard.reckless [DRIVES [FIRST_SEED]]

Seeded drives of a driver who aims at the obstacles.
"""

import cmath
import math
import random
import sys
import time
from collections import Counter

import numpy as np
import shapely

import collision_checker as cc

from .drives import BASES, Drive, Robot, gaps, least_gap

_SLACK = 2e-5
"""Metres by which the integration of the base may be off."""


class ProofAlone(cc.Guard):
    """Slowing down smoothly keeps a robot short of what is proved, and could hide a hole in the proof."""

    def _slow_down(self, situation, command):
        return 1.0, None


def _outline(rng):
    long, wide = rng.uniform(0.15, 0.7), rng.uniform(0.1, 0.35)
    box, off = shapely.box(-long, -wide, long, wide), rng.uniform(-long, long)
    return rng.choice(
        [
            lambda: ("round", shapely.Point(0, 0), wide),
            lambda: ("round, off its axis", shapely.Point(off, 0.1), wide),
            lambda: ("box", shapely.box(off - long, -wide, off + long, wide), 0.0),
            lambda: ("rounded box", box, 0.05),
            lambda: ("capsule", shapely.LineString([(-long, 0), (long, 0)]), wide),
            lambda: ("forks", box - shapely.box(0, -wide / 2, 1, wide / 2), 0.0),
            lambda: ("frame", box - shapely.box(-long / 2, -wide / 2, long / 2, wide / 2), 0.0),
            lambda: ("two parts", box | shapely.box(-long - 0.4, -0.1, -long - 0.2, 0.1), 0.0),
        ]
    )()


def _obstacle(rng, distance):
    """As complex points: a post, a wall, a triangle or a corner."""
    outward = cmath.exp(1j * rng.uniform(0, math.tau))
    along = outward * cmath.exp(1j * rng.gauss(math.pi / 2, 0.5))
    shape = rng.choice([[0], [-2, 2], [-0.3, 0.3, -0.4j], [-1, 0, 1j, 0.1 + 1j, 0.1 - 0.1j, -1 - 0.1j]])
    return [(z.real, z.imag) for z in (distance * outward + along * point for point in shape)]


def _world(rng, robot):
    """Obstacles that the robot does not touch. In one world of five, one is within its margin."""
    kinds = {1: shapely.Point, 2: shapely.LineString}
    spread = rng.choice([1.0, 2.0, 4.0])
    outlines = [_obstacle(rng, rng.uniform(0.3, 1) * spread) for _ in range(rng.randint(3, 9))]
    shapes = np.array([kinds.get(len(points), shapely.Polygon)(points) for points in outlines])
    found = gaps(robot, np.zeros((1, 3)), shapes)
    kept = [np.array(points) for points, gap in zip(outlines, found) if gap > robot.margin + 1e-3]
    if not kept:
        return _world(rng, robot)
    shapes = shapes[found > robot.margin + 1e-3]
    if robot.margin and rng.random() < 0.2:
        near, far = shapely.get_coordinates(shapely.shortest_line(robot.outline, shapes[0]))
        gap = robot.radius + robot.margin * rng.uniform(0.05, 1)
        shift = (near - far) * (1 - gap / math.dist(near, far))
        kept[0], shapes[0] = kept[0] + shift, shapely.transform(shapes[0], lambda points: points + shift)
    offsets = np.cumsum([0, *map(len, kept)])
    return cc.Scene.from_arrays(np.concatenate(kept), offsets), shapely.GeometryCollection(list(shapes))


def command_towards(rng, pose, targets, is_omnidirectional):
    x, y = rng.choice(targets)
    to = complex(x - pose[0], y - pose[1]) * cmath.exp(-1j * pose[2])
    speed, turn = rng.choice([0.2, 1.0, 2.0, 3.0]), rng.choice([0.0, rng.gauss(0, 0.3), rng.uniform(-4, 4)])
    if rng.random() < 0.15:
        return 0.0, 0.0, turn
    if rng.random() < 0.3:
        to = cmath.exp(1j * rng.uniform(0, math.tau))
    elif not is_omnidirectional:
        turn = max(-4, min(4, math.copysign(2 * speed, to.real) * to.imag / abs(to) ** 2))
    if is_omnidirectional:
        return speed * to.real / abs(to), speed * to.imag / abs(to), turn
    return math.copysign(speed, to.real), 0.0, turn


def drive(seed, guard_kind=cc.Guard):
    """What happened, as counts to be added up."""
    rng = random.Random(seed)
    kind, outline, radius = _outline(rng)
    period = rng.choice([0.02, 0.05, 0.1, 0.1])
    latest = rng.choice([0.0, 0.05, 0.1, 0.2])
    braking = rng.choice([0.5, 1.0, 2.5, 4.0]), rng.choice([1.0, 2.0, 6.0])
    margin, behaviour = rng.choice([0.0, 0.02, 0.05, 0.05]), rng.choice(BASES)
    eagerness, turning_radius = rng.choice([0.5, 1, 3, 1e6]), rng.uniform(0.4, 2) * (behaviour == "car")
    robot = Robot(outline, radius, margin, *braking, period + latest, behaviour, eagerness, turning_radius)
    scene, obstacles = _world(rng, robot)
    targets = shapely.get_coordinates(obstacles).tolist()
    delay = rng.choice([lambda: latest, lambda: rng.choice([0, latest]), lambda: rng.uniform(0, latest)])
    base, guard = Drive(robot, period=period, delay=delay, seconds=22.0, seed=seed), robot.guard(guard_kind)
    is_omnidirectional = rng.random() < 0.5 and behaviour not in ("car", "torque limit")
    has_clock = rng.random() < 0.7
    age, fickleness = rng.choice([0.0, 0.0, 0.04]), rng.choice([0.05, 0.2, 0.8])

    command, limited, warned = None, 0, False
    for _ in range(30):
        pose, velocity = base.state(age)
        if command is None or rng.random() < fickleness:
            command = command_towards(rng, pose, targets, is_omnidirectional)
        result = guard.limit(scene, pose, velocity, command, time=base.time if has_clock else None, age=age)
        base.send(result.twist)
        limited += result.limited
        warned |= bool(result.premises.warnings)
    base.brake()

    states = base.states
    start = gaps(robot, states[:1], obstacles)[0]
    floor = robot.margin if start > robot.margin else max(start / 2, start - 0.01)
    least = least_gap(robot, states, obstacles, robot.margin + 0.03)
    facts = {
        "drives": True,
        f"footprint: {kind}": True,
        f"base: {behaviour}": True,
        "took a worse figure": warned,
        "omnidirectional": is_omnidirectional,
        "limited": limited > 0,
        "faster than 1 m/s": np.hypot(states[:, 3], states[:, 4]).max() > 1,
        "started within the margin": start <= robot.margin,
        "got out of the margin": start <= robot.margin < gaps(robot, states[-1:], obstacles)[0],
        "came within 3 cm of the margin": least < robot.margin + 0.03 < start,
        "TOO CLOSE": least < floor - _SLACK,
        "CONTACT": least <= 0,
    }
    return Counter({name: int(holds) for name, holds in facts.items()})


def run(one_drive, seeds):
    """Print the counts. Those in capitals are faults, and any of them is a failure."""
    counts, started = Counter(), time.process_time()
    for seed in seeds:
        counts.update(found := one_drive(seed))
        if faults := [name for name in +found if name.isupper()]:
            print(f"seed {seed}: {', '.join(faults)}", flush=True)
    print(f"{time.process_time() - started:.0f} s of CPU")
    print(*(f"{name}: {count:,}" for name, count in sorted(counts.items())), sep="\n")
    return int(any(name.isupper() for name in +counts))


def main(drives=100_000, first_seed=0):
    """Every other drive is left to the proof alone."""
    seeds = range(first_seed, first_seed + drives)
    return run(lambda seed: drive(seed, ProofAlone if seed % 2 else cc.Guard), seeds)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
