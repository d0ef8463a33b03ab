"""What only a node beside Nav2 does: fetch costmaps, and notice what has been wired wrongly."""

import contextlib
import functools
import posixpath
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node, NodeNameNonExistentError

from ..monitor.cdr.decoding import Grid, decimal_of
from ..monitor.faults import log
from ..monitor.nav2 import OCCUPANCIES
from ..monitor.sources import Source
from ..monitor.sources.grids import CostmapDecoder
from .diagnostics import Headline
from .messages import interface, nanoseconds

if TYPE_CHECKING:
    from .inputs import Inputs

_PATIENCE = 5.0
"""Seconds, after which a request is taken to be lost."""


class CostmapFetcher:
    """Asks the `get_costmap` beside a costmap's topic for a whole grid, whenever its source needs one."""

    def __init__(self, node: Node, source: Source, inputs: "Inputs[Any]") -> None:
        self._node, self._source, self._inputs = node, source, inputs
        self._client: Any = None
        self._asked: Any = None

    def poll(self) -> None:
        decoder = self._source.decoder
        assert isinstance(decoder, CostmapDecoder)
        if not decoder.needs_whole_grid(self._source.streams[0].listening_since):
            return
        if self._client is None:
            try:
                kind = interface("nav2_msgs/srv/GetCostmap", "")
            except ValueError:
                return  # then the source is not one of Nav2's
            folder, name = posixpath.split(self._node.resolve_topic_name(self._source.settings.topic))
            self._client = self._node.create_client(kind, posixpath.join(folder, f"get_{name}"))
        if self._client.service_is_ready() and not self._is_waiting():
            receive = functools.partial(self._receive, time.time_ns())
            future = self._client.call_async(self._client.srv_type.Request())
            future.add_done_callback(receive)
            self._asked = future, time.monotonic()

    def _is_waiting(self) -> bool:
        if not self._asked or self._asked[0].done():
            return False
        if time.monotonic() - self._asked[1] < _PATIENCE:
            return True
        self._client.remove_pending_request(self._asked[0])
        return False

    def _receive(self, asked: int, future: Any) -> None:
        costmap = future.result().map
        about, place, turn = (
            costmap.metadata,
            costmap.metadata.origin.position,
            costmap.metadata.origin.orientation,
        )
        cells = OCCUPANCIES[np.frombuffer(costmap.data, np.uint8)].reshape(about.size_y, about.size_x)
        origin = np.array([[place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]])
        stamp, frame = nanoseconds(costmap.header.stamp), costmap.header.frame_id.removeprefix("/")
        with self._inputs.changing():
            grid = Grid(stamp, frame, cells, decimal_of(about.resolution), origin)
            self._source.streams[0].receive_answer(grid, stamp, asked)


def sole_server(node: Node, service: str) -> Headline:
    """Where two nodes serve one name, a client takes whichever answer comes first."""
    name, nodes = node.resolve_service_name(service), node.get_node_names_and_namespaces()
    others = []
    for other in set(nodes) - {(node.get_name(), node.get_namespace())}:
        with contextlib.suppress(NodeNameNonExistentError):  # it has just left
            if name in dict(node.get_service_names_and_types_by_node(*other)):
                others.append(posixpath.join(other[1], other[0]))
    if not others:
        return Headline(service, DiagnosticStatus.OK, "ok", {})
    problem = f"{', '.join(sorted(others))} serves it too, and may answer first: remap that one"
    log.error("%s: %s", service, problem)
    return Headline(service, DiagnosticStatus.ERROR, problem, {})


def local_plan_publisher(node: Node, topics: Iterable[str]) -> Headline:
    if any(node.count_publishers(node.resolve_topic_name(topic)) for topic in topics):
        return Headline("local plan", DiagnosticStatus.OK, "ok", {})
    problem = "nobody publishes local_plan_topics, so the path that is driven is not known"
    log.warning(problem)
    return Headline("local plan", DiagnosticStatus.WARN, problem, {})
