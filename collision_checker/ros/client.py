"""Ask a running node about paths held in NumPy arrays. This does not import numba."""

import array
import json
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from ..srv import CheckPaths

__all__ = ["Client", "Verdicts"]

_WIDTHS = {"pose": 3, "point": 2, "normal": 2}
_OVERRIDE_TYPES = {"sequence<double, 1>": float, "sequence<string, 1>": str}


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The response of `CheckPaths`. Each array has a row for each path."""

    header: Any
    reason: str
    timing: str
    data_age: float
    free: NDArray[np.bool_]
    status: NDArray[np.uint8]
    proved: NDArray[np.bool_]
    reason_code: NDArray[np.uint8]
    segment: NDArray[np.int32]
    fraction: NDArray[np.float64]
    travelled: NDArray[np.float64]
    time: NDArray[np.float64]
    clearance: NDArray[np.float64]
    s: NDArray[np.float64]
    tangent: NDArray[np.bool_]
    pose: NDArray[np.float64]
    point: NDArray[np.float64]
    normal: NDArray[np.float64]
    source: list[str]
    obstacle: list[str]

    def __bool__(self) -> NoReturn:
        raise TypeError("verdicts have no truth value: use .free")


class Client:
    """`service` is resolved as `node` would. Calls spin a node of their own, so a callback may make them."""

    def __init__(self, node: Node, service: str = "collision_checker/check_paths") -> None:
        self._node = Node(
            f"_collision_checker_client_{uuid.uuid4().hex}",
            context=node.context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._client = self._node.create_client(CheckPaths, node.resolve_service_name(service))
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(self._node)
        self._lock = threading.Lock()

    def check_paths(
        self,
        paths: Sequence[ArrayLike] | NDArray[Any],
        times: Sequence[ArrayLike] | NDArray[Any] | None = None,
        *,
        header: Any = None,
        clearance: bool = False,
        names: bool = False,
        timeout: float = 5.0,
        **overrides: Any,
    ) -> Verdicts:
        """Check a (P, N, 3) array or a list of (N, 3) paths. Paths of (N, 2) points face along themselves.

        `overrides` are those of the request, such as `margin=0.1`. Raises TimeoutError if the node does not
        appear within `timeout` seconds, or does not answer within as many.
        """
        request = CheckPaths.Request(clearance=bool(clearance), names=bool(names))
        if header is not None:
            request.header = header
        _override(request, overrides)
        _put_paths(request, paths, times)
        with self._lock:
            if not self._client.wait_for_service(timeout):
                raise TimeoutError(f"no node serves {self._client.srv_name}: it may still be starting")
            future = self._client.call_async(request)
            self._executor.spin_until_future_complete(future, timeout)
            if not future.done():
                self._client.remove_pending_request(future)
                raise TimeoutError(f"{self._client.srv_name} did not answer within {timeout:g} s")
        return _verdicts(future.result())

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()


def _override(request: Any, overrides: dict[str, Any]) -> None:
    types = request.get_fields_and_field_types()
    for name, value in overrides.items():
        if types.get(name) not in _OVERRIDE_TYPES:
            known = ", ".join(field for field in types if types[field] in _OVERRIDE_TYPES)
            raise TypeError(f"{name!r} is not an override: there are {known}")
        if value is None:
            continue
        if name == "footprint" and not isinstance(value, str):
            value = json.dumps(np.asarray(value, np.float64).tolist())
        setattr(request, name, [_OVERRIDE_TYPES[types[name]](value)])


def _put_paths(request: Any, paths: Any, times: Any) -> None:
    tables = [np.asarray(path, np.float64) for path in paths]
    filled = [table for table in tables if table.size]
    widths = {table.shape[1:] for table in filled}
    if not (widths <= {(3,)} or widths == {(2,)}):
        raise ValueError("paths must all be (N, 3), or all (N, 2): to check one path, pass [path]")
    poses = np.concatenate(filled or [np.empty((0, 3))])
    if widths == {(2,)}:
        poses, request.heading = np.column_stack([poses, np.zeros(len(poses))]), ["tangent"]
    lengths = [len(table) if table.size else 0 for table in tables]
    request.poses = array.array("d", poses.tobytes())
    request.offsets = array.array("I", np.cumsum([0, *lengths], dtype=np.uint32).tobytes())
    if times is not None:
        if [np.shape(row) for row in times] != [(length,) for length in lengths]:
            raise ValueError("times must have a row for each path, with a time for each pose")
        request.times = array.array("d", np.concatenate([np.empty(0), *times]).tobytes())


def _verdicts(response: Any) -> Verdicts:
    values = {field.name: getattr(response, field.name) for field in fields(Verdicts)}
    for name, value in values.items():
        if name in _WIDTHS:
            values[name] = np.reshape(value, (-1, _WIDTHS[name]))
        elif name in ("free", "proved", "tangent"):
            values[name] = np.array(value, bool)
        elif isinstance(value, array.array):
            values[name] = np.asarray(value)
    return Verdicts(**values)
