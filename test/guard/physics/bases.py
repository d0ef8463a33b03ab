"""Three bases in MuJoCo, which works out how they move and what they touch."""

import functools
import math
from collections import deque
from typing import NamedTuple

import mujoco
import numpy as np
import shapely

from ..drives import Robot

TICK = 0.01
"""Seconds. Commands are heard, and contacts looked for, on these ticks."""

MOTOR_LAG = 0.04
"""Seconds, for the wheels' speed controllers."""

_WHEEL, _TRACK, _WHEELBASE, _LOCK = 0.1, 0.5, 0.6, 0.5
_OBSTACLES = np.array([0, 0, 0, 1, 0, 0], np.uint8)
"""The group of geoms that the lidar sees."""


class Kind(NamedTuple):
    """Each is 1.0 x 0.6 m and weighs about 40 kg."""

    centre: float  # of the body, ahead of the origin
    axles: tuple  # that are driven
    torque: float  # Nm, of each motor
    friction: float


KINDS = {
    "differential": Kind(0.0, (0.0,), 2.4, 1.0),
    "car": Kind(0.3, (0.0,), 3.0, 1.0),
    "skid-steered": Kind(0.0, (-0.12, 0.12), 3.0, 0.5),
}


class Contact(NamedTuple):
    point: complex
    speed: float  # of the robot there


def _wheel(name, x, y, steering=""):
    return f"""<body pos="{x} {y} 0">{steering}<joint name="{name}" axis="0 1 0" armature="0.01"/>
        <geom type="sphere" size="{_WHEEL}" mass="1"/></body>"""


def _model(name, obstacles):
    kind, parts, motors = KINDS[name], [], []
    for x in kind.axles:
        for y in (_TRACK / 2, -_TRACK / 2):
            parts.append(_wheel(f"{x} {y}", x, y))
            motors.append(f'<velocity joint="{x} {y}" kv="12" forcerange="{-kind.torque} {kind.torque}"/>')
    if name == "differential":
        caster = 'type="sphere" size="0.05" mass="0.1" condim="1" priority="1"'
        parts += [f'<geom {caster} pos="{x} 0 -0.0495"/>' for x in (-0.4, 0.4)]
    if name == "car":
        for y in (_TRACK / 2, -_TRACK / 2):
            steering = f'<joint name="steer {y}" axis="0 0 1" damping="5" armature="0.02"/>'
            parts.append(_wheel(f"front {y}", _WHEELBASE, y, steering))
            motors.append(f'<position joint="steer {y}" kp="80" forcerange="-10 10"/>')
    return f"""<mujoco><compiler angle="radian"/>
      <option timestep="{TICK / 3}" integrator="implicitfast" cone="elliptic"/>
      <default><geom friction="{kind.friction}"/>
        <default class="obstacle"><geom contype="2" conaffinity="2" group="3"/></default></default>
      <worldbody><geom type="plane" size="0 0 1"/>{"".join(obstacles)}
        <body name="base" pos="0 0 {_WHEEL}"><freejoint/>
          <geom name="body" type="box" size="0.5 0.3 0.05" pos="{kind.centre} 0 0.02" mass="38"
            contype="2" conaffinity="2"/>{"".join(parts)}</body></worldbody>
      <actuator>{"".join(motors)}</actuator></mujoco>"""


def post(x, y, radius):
    return f'<geom class="obstacle" type="cylinder" size="{radius} 0.5" pos="{x} {y} 0.5"/>'


def block(x, y, yaw, length, width):
    size = f"{length / 2} {width / 2} 0.5"
    return f'<geom class="obstacle" type="box" size="{size}" pos="{x} {y} 0.5" euler="0 0 {yaw}"/>'


class Base:
    """It hears each command `delay` seconds late. A car straightens its wheels when it is told to stop."""

    def __init__(self, name, obstacles=(), delay=0.0):
        self._name, self._model = name, mujoco.MjModel.from_xml_string(_model(name, obstacles))
        self._data, self._body = mujoco.MjData(self._model), self._model.geom("body").id
        self._unheard = deque([np.zeros(self._model.nu)] * round(delay / TICK))
        self.time, self.contact = 0.0, None
        mujoco.mj_step(self._model, self._data, 60)  # to settle on its wheels

    def state(self):
        """The pose and the twist."""
        x, y, _, w, i, j, k = self._data.qpos[:7]
        yaw = math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))
        velocity = complex(*self._data.qvel[:2]) * np.exp(-1j * yaw)
        return np.array([x, y, yaw]), np.array([velocity.real, velocity.imag, self._data.qvel[5]])

    def distances(self, lidar):
        pose = self.state()[0]
        origin, bearings = lidar.origin(pose), pose[2] + lidar.bearings
        directions = np.column_stack([np.cos(bearings), np.sin(bearings), 0 * bearings]).ravel()
        geoms, found = np.empty(lidar.beams, np.int32), np.empty(lidar.beams)
        start = np.array([origin.real, origin.imag, lidar.height])
        mujoco.mj_multiRay(
            self._model,
            self._data,
            start,
            directions,
            _OBSTACLES,
            True,
            -1,
            geoms,
            found,
            None,
            len(found),
            99.0,
        )
        return np.where(geoms < 0, math.inf, found)

    def send(self, twist, seconds=0.05):
        """And let the time pass, unless the body touches something."""
        controls = self._controls(*twist)
        for _ in range(round(seconds / TICK)):
            if self.contact:
                return
            self._unheard.append(controls)
            self._data.ctrl[:] = self._unheard.popleft()
            qvel = self._data.qvel[:6].copy()  # before a contact slows it
            mujoco.mj_step(self._model, self._data, 3)
            self.time += TICK
            if len(touching := np.flatnonzero((self._data.contact.geom == self._body).any(axis=1))):
                point = complex(*self._data.contact.pos[touching[0], :2])
                velocity = complex(*qvel[:2]) + 1j * qvel[5] * (point - complex(*self._data.qpos[:2]))
                self.contact = Contact(point, abs(velocity))

    def _controls(self, speed, _, turn):
        steering = []
        if self._name == "car":
            lock = math.tan(_LOCK) / _WHEELBASE
            curvature = max(-lock, min(turn / speed, lock)) if speed else 0.0
            steering = [
                math.atan(_WHEELBASE * curvature / (1 - y * curvature)) for y in (_TRACK / 2, -_TRACK / 2)
            ]
            turn = speed * curvature
        wheels = [(speed - y * turn) / _WHEEL for y in (_TRACK / 2, -_TRACK / 2)]
        return np.array(wheels * len(KINDS[self._name].axles) + steering)


def _braking(name, command, axis):
    """As the manual says to measure it: from the speed, and how far the base goes once it is told to stop."""
    base, covered = Base(name), 0.0
    base.send(command, 4.0)
    speed = base.state()[1][axis]
    for _ in range(300):
        base.send((0, 0, 0), TICK)
        covered += base.state()[1][axis] * TICK
    return speed**2 / (2 * covered)


@functools.cache
def robot_of(name):
    """What its guard is told: 90% of the measured braking. A car cannot turn on the spot to measure that."""
    centre, is_car = KINDS[name].centre, name == "car"
    return Robot(
        shapely.box(centre - 0.5, -0.3, centre + 0.5, 0.3),
        deceleration=0.9 * _braking(name, (1.5, 0, 0), 0),
        angular_deceleration=2.0 if is_car else 0.9 * _braking(name, (0, 0, 2), 2),
        turning_radius=_WHEELBASE / math.tan(_LOCK) if is_car else 0.0,
    )
