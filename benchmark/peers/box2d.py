"""Box2D, through one ctypes call for each workload. benchmark/run builds the library."""

import ctypes
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..workloads import FOOTPRINT

_library = ctypes.CDLL(str(Path(__file__).parents[2] / ".cache" / "benchmark" / "box2d.so"))
_library.create.restype = ctypes.c_void_p


class Box2D:
    name = "Box2D in C++"

    def __init__(self, vertices: NDArray, offsets: NDArray) -> None:
        halves = map(ctypes.c_double, FOOTPRINT.max(axis=0))
        self._world = ctypes.c_void_p(
            _library.create(vertices.ctypes, offsets.ctypes, len(offsets) - 1, *halves)
        )

    def __del__(self) -> None:
        _library.destroy(self._world)

    def collides(self, poses: NDArray) -> NDArray:
        return self._call("collides", poses[:, None]) != 0

    def first_blocked(self, paths: NDArray) -> NDArray:
        return self._call("first_blocked", paths)

    def clearance_at_poses(self, paths: NDArray) -> NDArray:
        return self._call("clearance_at_poses", paths)

    def _call(self, function: str, paths: NDArray) -> NDArray:
        answers = np.empty(len(paths))
        _library[function](self._world, np.ascontiguousarray(paths).ctypes, *paths.shape[:2], answers.ctypes)
        return answers
