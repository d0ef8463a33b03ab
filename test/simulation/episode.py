"""One robot's few seconds: a storm of faults, and then calm. Every FREE is judged with Shapely."""

import random
from collections import Counter

import numpy as np
import shapely

from collision_checker.monitor.faults import Code
from collision_checker.monitor.monitor import Monitor
from collision_checker.monitor.parameters import Parameters
from collision_checker.monitor.transform_buffer import TransformBuffer

from . import plans, wire
from .network import BAG, CYCLONE, HUMBLE, JAZZY, Network, Publisher
from .sources import KINDS, TIMEOUT, File
from .world import LASER, SECOND, TICK, TRANSFORM_TOLERANCE, Pose, World

RECOVERY = TIMEOUT // TICK + 8
"""Ticks: a source's timeout, the longest delay, and time for a whole grid to come."""

_SLACK = 0.002
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


class BrokenPromise(AssertionError):
    pass


class Episode:
    def __init__(self, seed, folder):
        self.seed, self.counts = seed, Counter()
        self.world = world = World(random.Random(seed))
        choice = world.random.choice
        self.network = network = Network(world, choice([JAZZY, JAZZY, HUMBLE, CYCLONE, BAG]))
        self._is_round, self._from_robot = world.chance(0.5), world.chance(0.6)
        self._margin, self._lookahead = choice([0.0, 0.05]), choice([0.0, 0.0, 0.0, 2.5])
        has_yaws, frame = world.chance(0.7), choice(["map", "map", "odom", "site", "base_link"])
        self.planners = [plans.Planner(network, "plan", frame, has_yaws, True)]
        if frame != "site" and world.chance(0.25):
            self.planners.append(plans.Planner(network, "local_plan", "base_link", has_yaws, False))
        self.sources = [self._source(f"source_{n}", frame) for n in range(choice([1, 1, 1, 2]))]
        self.sources += [File(folder / "post.geojson")] if world.chance(0.03) else []
        self._transforms, self._frozen_until, self._silent_until, self._stalled_until = [], 0, 0, 0
        self._broadcaster = Publisher(network, "/tf", self._transforms)
        # The localiser stamps its transforms rightly, ahead as AMCL does, or not at all.
        self._localiser_lead = choice([0, 0, 0, 9 * TICK, None])
        self._broadcaster.is_prompt = self._localiser_lead != 0

        self.settings = {
            "robot_radius" if self._is_round else "footprint": 0.25
            if self._is_round
            else "[[0.4, 0.15], [-0.4, 0.15], [-0.4, -0.15], [0.4, -0.15]]",
            "margin": self._margin,
            "from_robot": self._from_robot,
            "lookahead": self._lookahead,
            "heading": "given" if has_yaws else "auto",
            "nominal_speed": plans.SPEED,
            "nominal_turn_rate": plans.TURN_RATE,
            "local_plan_topics": ["local_plan"] * (len(self.planners) - 1),
            "sources": [source.name for source in self.sources],
            **{f"{s.name}.{name}": value for s in self.sources for name, value in s.settings.items()},
        }
        network.monitor = Monitor(Parameters(self.settings), TransformBuffer())
        network.monitor.receive("/tf_static", wire.transforms(0, [("base_link", "laser", LASER)]), world.now)

    def run(self, stormy_ticks=10):
        self._publish_plans(always=True)
        self._tick()
        self.network.is_stormy = True
        for _ in range(stormy_ticks):
            self._disturb()
            self._publish_plans()
            self._tick()
        self.network.is_stormy, self._frozen_until, self._stalled_until = False, 0, 0
        self._recover()
        return self.counts

    def _source(self, name, plan_frame):
        kind = self.world.random.choice([*KINDS, "obstacle_array", "costmap"])
        frames = KINDS[kind].FRAMES + ("site",) * (3 * (plan_frame == "site") + (kind == "map"))
        return KINDS[kind](self.network, name, kind, self.world.random.choice(frames), self._aim)

    def _aim(self, home):
        world = self.world
        if not (self.network.is_stormy and world.chance(0.35)):
            return world.offset(40, 30), None
        plan = world.random.choice(self.planners).newest
        to_plan = world.in_map[plan.home].undone()
        robot = to_plan.then(world.pose_of("base_link")) if self._from_robot else None
        places, _, seconds = plans.drive(plan, robot, world.now, self._lookahead)
        index = world.random.randrange(len(places) // world.random.choice([1, 3]) or 1)
        to_home = world.in_map[home].undone().then(world.in_map[plan.home])
        return to_home.apply(complex(places[index])) + world.offset(0.5), float(seconds[index])

    def _disturb(self):
        world = self.world
        for frame in ("odom", "site"):
            if world.chance(0.12):
                world.jump(frame)
        if world.chance(0.02):
            self._frozen_until = world.ticks + world.random.randint(2, 7)
            world.tell("transforms freeze")
        if world.chance(0.03):
            self._silent_until = world.ticks + 8
            world.tell("the sources fall silent")
        if self.network.kind != BAG and world.ticks > self._stalled_until and world.chance(0.04):
            self._stalled_until = world.ticks + world.random.randint(2, 9)
            world.tell("the node stalls")
        if world.ticks > self._stalled_until and world.chance(0.025):
            world.rewind()
        for source in self.sources:
            source.disturb()

    def _publish_plans(self, always=False):
        for planner in self.planners:
            if always or self.world.chance(0.15 if planner.ends_at_goal else 0.3):
                planner.publish()

    def _tick(self):
        world = self.world
        if world.ticks >= self._frozen_until:
            stamp = 0 if self._localiser_lead is None else world.now + self._localiser_lead
            links = [("map", name, world.in_map[name], stamp) for name in ("odom", "site")]
            data = wire.transforms(world.now, [*links, ("odom", "base_link", world.robot)])
            self._broadcaster.publish(data, (dict(world.in_map), world.robot), world.now)
        for source in self.sources:
            if not self.network.is_stormy or (world.ticks >= self._silent_until and world.chance(0.8)):
                source.publish()
        if world.ticks < self._stalled_until:
            return world.tick()
        self.network.deliver()
        self.network.monitor.advance(world.now)
        verdict = self.network.monitor.verdict()
        world.tell("=>", verdict.status.name, verdict.reason)
        self.counts[verdict.status.name] += 1
        if verdict.reason_code == Code.INTERNAL_ERROR:
            self._fail("an internal error")
        if verdict.free:
            self._judge()
        world.tick()
        return verdict

    def _recover(self):
        self.world.tell("calm")
        for source in self.sources:
            source.calm()
        for tick in range(RECOVERY):
            # Again after the longest delay, since a late plan replaces a newer one.
            if tick in (0, 4):
                for planner in self.planners:
                    planner.publish()
            verdict = self._tick()
            if verdict.free or verdict.source == "file":
                self.counts[f"recovered in {tick + 1}"] += 1
                return
        self._fail(f"not FREE after {RECOVERY} calm ticks")

    def _judge(self):
        world = self.world
        heard = [report for _, _, report in self._transforms if report.epoch == world.epoch]
        newest = max(heard, key=lambda report: report.stamp, default=None)
        in_map, robot = (
            newest.truth if newest and world.now - newest.stamp <= TRANSFORM_TOLERANCE else ({}, None)
        )

        def between(start, end):
            if start != end and not in_map:
                self._fail("FREE without a fresh transform")
            return Pose() if start == end else in_map[end].undone().then(in_map[start])

        current = self._current_plans()
        if not current:
            self._fail("FREE without a plan")
        for report in current:
            plan = report.truth
            if plan.needs_clock and report.epoch != world.epoch:
                self._fail("FREE on a plan from before the clock went back")
            if self._from_robot and not robot:
                self._fail("FREE without the robot's pose")
            awaits_transform = robot and not min(r.stamp for r in heard) <= report.stamp <= newest.stamp
            if plan.seen_from and awaits_transform:
                plan = plan.as_if_seen_from(robot)  # the latest transform stands in for a late one
            start = between("odom", plan.home).then(robot) if self._from_robot else None
            motion = plans.drive(plan, start, world.now, self._lookahead)
            for source in self.sources:
                for alternatives in source.reported():
                    hits = [
                        [o for o in obstacles if self._hits(o, between(plan.home, o.home), *motion)]
                        for obstacles in alternatives
                    ]
                    if all(hits):
                        self._fail(f"FREE, but {source.name} " + (f"has {hits}" if hits else "is stale"))

    def _current_plans(self):
        last = [planner.heard[-1] for planner in self.planners if planner.heard]
        ticks = [tick if self.network.kind == BAG else report.sent_tick for tick, _, report in last]
        if len(last) == 2 and ticks[0] > ticks[1] and (self.world.ticks - ticks[1]) * TICK > SECOND:
            del last[1]
        return [report for _, _, report in last]

    def _hits(self, obstacle, to_home, places, yaws, seconds):
        age = (self.world.now - obstacle.seen) / SECOND
        places = to_home.apply(places) - obstacle.velocity * (seconds + age)
        near = np.abs(places - obstacle.centre) < 1.0
        if not near.any():
            return False
        self.counts["close passes"] += 1
        points = obstacle.points
        shape = shapely.multipoints(np.column_stack([points.real, points.imag])).convex_hull
        if self._is_round:
            robots, reach = shapely.points(places[near].real, places[near].imag), 0.25 - _SLACK
        else:
            outline = (0.4 - _SLACK) * _CORNERS.real + 1j * (0.15 - _SLACK) * _CORNERS.imag
            corners = places[near, None] + np.exp(1j * (yaws[near, None] + to_home.yaw)) * outline
            robots, reach = shapely.polygons(np.stack([corners.real, corners.imag], axis=-1)), 0.0
        return bool((shapely.distance(robots, shape) <= reach + obstacle.radius + self._margin).any())

    def _fail(self, problem):
        lines = [
            f"{now / SECOND:7.1f}  " + " ".join(map(str, words)) for now, words in self.world.story[-45:]
        ]
        frames = [f"{s.name} in {s.frame}, stamped: {getattr(s, 'is_stamped', False)}" for s in self.sources]
        head = [f"seed {self.seed}: {problem}", f"{self.network.kind}; {frames}; {self.settings}"]
        raise BrokenPromise("\n".join(head + lines))
