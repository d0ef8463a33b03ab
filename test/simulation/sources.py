"""A publisher for each type of source, and what the manual lets a verdict take it to have reported.

`reported` gives groups of alternatives, each a list of obstacles. A FREE path is clear of one in each group.
"""

import cmath
import json
import math
from typing import NamedTuple

import numpy as np

from . import wire
from .network import BAG, CYCLONE, Publisher
from .world import ON_THE_ROBOT, SECOND, TICK, TRANSFORM_TOLERANCE, home_of

TIMEOUT = 6 * TICK
_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
_CELLS, _CELL, _CORNER = 40, 0.5, -10 - 10j


class Obstacle(NamedTuple):
    """A square, or if `half` is 0 a disc, as it stands at `seen`."""

    home: str
    centre: complex
    half: float
    radius: float = 0.0
    velocity: complex = 0j
    seen: int = 0

    @property
    def points(self):
        return self.centre + (self.half * _SQUARE if self.half else np.zeros(1))

    def __repr__(self):
        return f"{self.home} {self.centre:.2f}" + (f" at {self.velocity:.2f} m/s" if self.velocity else "")


class Source:
    """`aim(home)` gives a place that the robot will pass and when, or one far from it."""

    FRAMES = ("map", "odom", "base_link", "laser")
    ADDS_UP = False
    TIMEOUT = TIMEOUT

    def __init__(self, network, name, kind, frame, aim):
        self.network, self.world, self.name, self.kind = network, network.world, name, kind
        self.frame, self.home, self._aim = frame, home_of(frame), aim
        # Nothing in a bag tells where the robot was when a message with no stamp was sent.
        self.is_stamped = self.world.chance(0.6) or (frame in ON_THE_ROBOT and network.kind == BAG)
        self.lead = self.world.random.choice([0, 0, 0, 5 * TICK, 9 * TICK])
        if self.ADDS_UP and network.kind == CYCLONE:
            self.lead = 0  # a stall would hide behind it once there are two publishers
        self.settings = {"type": kind, "timeout": self.TIMEOUT / SECOND}
        self.heard, self.publishers = [], []
        self._join(already_sent=self.world.random.choice([0, 50]))

    def disturb(self):
        world, is_bag = self.world, self.network.kind == BAG
        if world.chance(0.03):
            world.tell(self.name, "restarts")
            self.publishers.pop().leave()
            self._join()
        elif world.chance(0.05) and len(self.publishers) == 1 and not is_bag:
            world.tell(self.name, "gets a second publisher")
            self._join()

    def calm(self):
        """A second publisher leaves, or stays and is silent."""
        while len(self.publishers) > 1:
            publisher = self.publishers.pop()
            if self.world.chance(0.5):
                publisher.leave()

    def _join(self, already_sent=0):
        self.publishers.append(
            Publisher(self.network, self.name, self.heard, self.ADDS_UP, already_sent, self.lead)
        )

    @property
    def _stamp(self):
        # With no stamp the latest transform stands in for a late one, so then the place is not exact.
        needs_stamp = self.frame in ON_THE_ROBOT and self.network.prompt_transform != self.world.ticks
        return (self.world.now + self.lead) * (self.is_stamped or needs_stamp)

    def _as_seen(self, obstacle):
        """Its points and its velocity, in the frame of the messages."""
        view = self.world.pose_of(self.frame).undone().then(self.world.pose_of(self.home))
        return view.apply(obstacle.points), view.apply(obstacle.velocity) - view.place

    def _is_fresh(self, tick, epoch, report):
        is_same_epoch = epoch == self.world.epoch and (report.epoch == epoch or not report.stamp)
        return is_same_epoch and self._age(tick, report) <= TIMEOUT

    def _age(self, tick, report):
        """The true one. Only a bag does not tell when a message with no stamp was sent."""
        is_known = report.stamp or self.network.kind != BAG
        return (self.world.ticks - (report.sent_tick if is_known else tick)) * TICK

    def _may_await_transform(self, tick):
        return self.frame not in ("map", "odom") and (self.world.ticks - tick) * TICK <= TRANSFORM_TOLERANCE


class Arrays(Source):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._is_frameless = self.kind == "costmap_converter" and self.world.chance(0.5)
        self.settings["frame"] = self.frame * self._is_frameless

    def publish(self):
        for publisher in self.publishers:
            obstacles = [self._obstacle() for _ in range(self.world.random.randint(0, 2))]
            is_tracked = self.world.chance(0.3)
            seen = [(self._as_seen(obstacle), obstacle.radius) for obstacle in obstacles]
            items = [(points, radius, velocity, is_tracked) for (points, velocity), radius in seen]
            write = wire.obstacle_array if self.kind == "obstacle_array" else wire.converter_array
            data = write(self._stamp, "" if self._is_frameless else self.frame, items)
            publisher.publish(data, obstacles, self._stamp)

    def reported(self):
        speakers = {
            report.publisher for tick, epoch, report in self.heard if self._is_fresh(tick, epoch, report)
        }
        if len(speakers := {publisher for publisher in speakers if not publisher.is_gone}) < 2:
            return [list(self._last(self.heard))]
        recent = [heard for heard in self.heard if heard[1] == self.world.epoch]
        each = ([heard for heard in recent if heard[2].publisher is one] for one in speakers)
        return [list(self._last(own)) for own in each if not self._may_await_transform(own[0][0])]

    def _last(self, heard):
        for tick, epoch, report in reversed(heard):
            if self._is_fresh(tick, epoch, report) and report.truth is not None:
                seen = self.world.now - self._age(tick, report)
                yield [obstacle._replace(seen=seen) for obstacle in report.truth]
            if not self._may_await_transform(tick):
                return

    def _obstacle(self):
        world = self.world
        place, seconds = self._aim(self.home)
        velocity = world.offset(1.5, 0.8) if seconds is not None and world.chance(0.6) else 0j
        half, radius = world.random.choice([(0.2, 0.0), (0.0, 0.2)])
        return Obstacle(self.home, place - velocity * (seconds or 0), half, radius, velocity)


class Sensor(Arrays):
    """Sees two points. On the robot it may see a post of the robot's own too. A blind one reports None."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._sees_post = self.frame in ON_THE_ROBOT and self.world.chance(0.4)
        self.settings["self_filter"] = self._sees_post

    def publish(self):
        world = self.world
        for publisher in self.publishers:
            obstacles = [Obstacle(self.home, self._aim(self.home)[0], 0.0) for _ in range(2)]
            if self._sees_post and world.chance(0.5):
                obstacles[0] = Obstacle(self.home, world.robot.apply(0.1), 0.0)
            is_blind = self.network.is_stormy and world.chance(0.05)
            data = self._write(obstacles, is_blind)
            truth = [
                o for o in obstacles if not (self._sees_post and abs(o.centre - world.robot.place) < 0.5)
            ]
            publisher.publish(data, None if is_blind else truth, self._stamp)


class Scans(Sensor):
    FRAMES = ("laser", "laser", "base_link")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._sweep = self.world.random.choice([0, TICK]) * self.is_stamped

    def _write(self, obstacles, is_blind):
        first = self._as_seen(obstacles[0])[0][0]
        self.world.now += self._sweep
        last = self._as_seen(obstacles[1])[0][0]
        self.world.now -= self._sweep
        ranges = [abs(first), self.world.random.choice([0, math.inf]), abs(last)]
        if is_blind:
            ranges = self.world.random.choices([0, math.nan, math.inf, math.inf], k=3)
        # Far apart: in a dense scan, a lone return inside the robot is taken for an error code.
        angles = cmath.phase(first), cmath.phase(last / first) / 2 + math.pi
        return wire.scan(self._stamp, self.frame, ranges, *angles, self._sweep / SECOND / 2, (0.0, 100.0))


class Clouds(Sensor):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._sees_floor = self.frame in ON_THE_ROBOT and self.world.chance(0.5)
        self.settings |= {"cell_size": 0.5, "min_height": 0.1 if self._sees_floor else -math.inf}

    def _write(self, obstacles, is_blind):
        places = [self._as_seen(obstacle)[0][0] for obstacle in obstacles]
        places.append(places[1] + self.world.offset(0.4))  # often in the same cell
        points = [(place.real, place.imag, 0.5) for place in places] + [(0.5, 0, 0)] * self._sees_floor
        failed = [(math.nan,) * 3] * self.world.chance(0.5)
        return wire.cloud(self._stamp, self.frame, failed + points * (not is_blind))


class Polygons(Source):
    ADDS_UP = True

    def publish(self):
        world = self.world
        for index, publisher in enumerate(self.publishers):
            number = 2 * index + world.random.randint(0, 1) if self.kind == "polygon_instance" else None
            is_empty = world.chance(0.3) and (number is not None or len(self.publishers) == 1)
            obstacle = None if is_empty else Obstacle(self.home, self._aim(self.home)[0], 0.2)
            points = self._as_seen(obstacle)[0] if obstacle else []
            publisher.publish(
                wire.polygon(self._stamp, self.frame, points, number), (number, obstacle), self._stamp
            )

    def reported(self):
        world = self.world
        if not any(self._is_fresh(*heard) for heard in self.heard):
            return [[]]
        newest, known = {}, {}
        for tick, _, report in self.heard:
            if not self._may_await_transform(tick):
                newest[report.publisher] = max(report.order, newest.get(report.publisher, 0))
        for report in sorted(
            (r for publisher in self._everyone() for r in publisher.sent), key=lambda r: r.order
        ):
            number, obstacle = report.truth
            is_known = report.order <= newest.get(report.publisher, 0)
            if number is None and obstacle is None:
                known.clear()
            known.pop(number, None)
            if is_known and obstacle and report.epoch == world.epoch and world.now - report.sent_at < TIMEOUT:
                known[report if number is None else number] = report
        # Between two publishers there is no order but that in which they are heard.
        later = [
            (r.heard_at, r.truth[0], r.publisher)
            for _, _, r in self.heard
            if r.truth[0] is not None or not r.truth[1]
        ]
        kept = [
            r.truth[1]
            for r in known.values()
            if not any(
                n == r.truth[0] and p is not r.publisher and at >= (r.heard_at or 0) for at, n, p in later
            )
        ]
        return [[kept]]

    def _everyone(self):
        return {*self.publishers, *(report.publisher for _, _, report in self.heard)}


class Grids(Source):
    FRAMES = ("map", "odom")

    def __init__(self, network, name, kind, frame, aim):
        self.TIMEOUT = TIMEOUT * (kind == "costmap")
        self._heard_updates, self._updater = [], None
        super().__init__(network, name, kind, frame, aim)
        self.is_stamped &= frame != "site"  # `reported` does not allow for a wait for the transform
        self._cells, self._is_square = np.zeros((_CELLS, _CELLS), np.int8), self.world.chance(0.6)
        self._has_updates = self.world.chance(0.8 if kind == "costmap" else 0.3)
        shape = "square" if self._is_square else "center"
        self.settings |= {"updates": self._has_updates, "outside": "free", "cell_shape": shape}

    def disturb(self):
        if self.world.chance(0.03):
            self.world.tell(self.name, "restarts")
            for publisher in (self.publishers.pop(), self._updater):
                publisher.leave()
            self._join()

    def calm(self):
        self._cells[:] = 0

    def publish(self):
        world, cells = self.world, self._cells
        if blocked := np.argwhere(cells).tolist():
            (row, column), value = blocked[0], 0
        else:
            place = (self._aim(self.home)[0] - _CORNER) / _CELL
            (row, column), value = (int(place.imag), int(place.real)), 100
        if not (0 <= row < _CELLS and 0 <= column < _CELLS) or (blocked and world.chance(0.5)):
            row = column = value = 0
        cells[row, column] = value
        publisher = self.publishers[0]
        if (
            self._has_updates
            and publisher.sent
            and world.chance(0.7)
            and (self.network.is_stormy or world.ticks % 2)
        ):
            data = wire.grid_update(
                self._stamp, self.frame, cells[row : row + 1, column : column + 1], row, column
            )
            self._updater.publish(data, (row, column, value), self._stamp)
        else:
            # A whole grid is large, so updates overtake it.
            delay = world.random.randint(0, 2) * self.network.is_stormy if self._has_updates else None
            data = wire.grid(self._stamp, self.frame, cells, _CELL, _CORNER)
            publisher.publish(data, set(map(tuple, np.argwhere(cells).tolist())), self._stamp, delay)

    def reported(self):
        if not self.heard:
            return [[]]
        whole = self.heard[-1][2]
        updates = [heard for heard in self._heard_updates if heard[2].order > whole.order]
        if self.TIMEOUT and not any(
            self._is_fresh(*heard) for heard in [self.heard[-1], *self._heard_updates]
        ):
            return [[]]
        known = {
            r for _, _, last in updates for r in last.publisher.sent if whole.order < r.order <= last.order
        }
        cells = dict.fromkeys(whole.truth, 100)
        cells |= {
            report.truth[:2]: report.truth[2] for report in sorted(known, key=lambda report: report.order)
        }
        centres = [
            _CORNER + _CELL * complex(column + 0.5, row + 0.5) for (row, column), v in cells.items() if v
        ]
        return [[[Obstacle(self.home, centre, _CELL / 2 * self._is_square) for centre in centres]]]

    def _join(self, already_sent=0):
        super()._join()
        self._updater = Publisher(
            self.network, f"{self.name}_updates", self._heard_updates, True, 0, self.lead
        )


class File:
    """One post, in the map."""

    FRAMES = ("map",)
    POST = Obstacle("map", 2.5 + 1j, 0.0, 0.2)

    def __init__(self, file):
        point = {"type": "Point", "coordinates": [self.POST.centre.real, self.POST.centre.imag]}
        if not file.exists():
            file.write_text(json.dumps({"type": "Feature", "properties": {"radius": 0.2}, "geometry": point}))
        self.name, self.frame, self.settings = "file", "map", {"type": "file", "file": str(file)}

    def reported(self):
        return [[[self.POST]]]

    def publish(self):
        """It never changes."""

    disturb = calm = publish


KINDS = {
    "obstacle_array": Arrays,
    "costmap_converter": Arrays,
    "polygon": Polygons,
    "polygon_instance": Polygons,
    "map": Grids,
    "costmap": Grids,
    "scan": Scans,
    "pointcloud": Clouds,
}
