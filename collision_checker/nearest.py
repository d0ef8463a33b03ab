"""What is nearest to each pose."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .core.geometry import Array
from .results import object_array


@dataclass(frozen=True, eq=False)
class Nearest:
    """Arrays in the shape of the poses. With nothing within the limit, the gradient is 0 and the index -1."""

    clearance: Array
    gradient: Array  # of the clearance, by x, y and yaw
    point: Array  # on the obstacle
    normal: Array  # from the robot into it
    obstacle_index: Array
    _id_of: Callable[[int], Any] = field(repr=False)

    @functools.cached_property
    def obstacle(self) -> Any:
        indices, places = np.unique(self.obstacle_index, return_inverse=True)
        ids = object_array([self._id_of(index) for index in indices.tolist()])
        return ids[places.reshape(np.shape(self.obstacle_index))]
