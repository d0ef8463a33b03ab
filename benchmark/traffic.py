"""The recorded vehicles of a CommonRoad scenario."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

_STATE_FIELDS = ("time/exact", "position/point/x", "position/point/y", "orientation/exact")


class Vehicle(NamedTuple):
    corners: NDArray
    times: NDArray
    poses: NDArray


def read_vehicles(file: Path) -> list[Vehicle]:
    scenario, vehicles = ElementTree.parse(file).getroot(), []
    for vehicle in scenario.iterfind("*[trajectory]"):
        size = np.array([vehicle.findtext(f"shape/rectangle/{side}") for side in ("length", "width")], float)
        states = [*vehicle.iterfind("initialState"), *vehicle.iterfind("trajectory/state")]
        table = np.array([[state.findtext(field) for field in _STATE_FIELDS] for state in states], float)
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size / 2
        vehicles.append(Vehicle(corners, table[:, 0] * float(scenario.attrib["timeStepSize"]), table[:, 1:]))
    return vehicles
