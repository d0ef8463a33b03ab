"""What the nodes share: inputs, parameters, timers, diagnostics, markers, and serving until stopped."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, Generic

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock as RosClock
from rclpy.clock import ClockType
from rclpy.executors import SingleThreadedExecutor
from visualization_msgs.msg import MarkerArray

from ..monitor.cdr import decoding
from ..monitor.faults import Code, Fault, fault_of, log
from ..monitor.frames import TransformTree
from ..monitor.streams import Stream
from .diagnostics import Diagnostics, Headline
from .inputs import Inputs, MonitorType
from .lifecycle import ManagedNode
from .log import RosLog
from .tf2 import tf2_if_installed

_SURVEY_PERIOD = 1.0

_LONGEST_WAIT = 0.1
"""Seconds. Python handles a signal only between two waits."""


class MonitorNode(Generic[MonitorType]):
    """A subclass makes its publishers, and then calls `_start`. Raises ValueError or OSError if it cannot."""

    def __init__(
        self, node: ManagedNode, tree: TransformTree | None, monitor_type: type[MonitorType]
    ) -> None:
        log.addHandler(RosLog(node.get_logger()))
        log.setLevel(logging.INFO)
        self._node, self._is_stopping, self._due = node, False, 0.0
        self._has_stopped = threading.Event()
        self._inputs = Inputs(node, tree or tf2_if_installed(), monitor_type)
        self._monitor: MonitorType = self._inputs.monitor
        node.manage(self._set_active)
        node.add_on_set_parameters_callback(self._on_parameters)
        self._marker_publisher = node.create_publisher(MarkerArray, "~/markers", 1)
        self._logged: tuple[Any, ...] = ()
        self._logged_at = 0.0

    def serve(self) -> None:
        """Until `stop`. Its last word is that it has shut down.

        This thread only takes in messages and decides. Diagnostics, parameters and the lifecycle have
        another, and markers a third, since a picture gives way to every check.
        """
        last_chore = self._node.create_guard_condition(lambda: None)
        chores = threading.Thread(target=self._do_chores, name="chores", daemon=True)
        drawing = threading.Thread(target=self._draw, name="markers", daemon=True)
        chores.start()
        drawing.start()
        log.info("Ready: %s against %s", self._purpose(), ", ".join(self._monitor.settings.sources))
        while not self._is_stopping:
            try:
                self._inputs.waiter.wait(min(self._due - time.perf_counter(), _LONGEST_WAIT))
                self._renew_if_needed()
            except Exception as error:
                self._stand_down(fault_of(error, "a callback"))
                time.sleep(_LONGEST_WAIT)  # what caused it may still be waiting
        self._stand_down(Fault(Code.SHUTDOWN, "the node has shut down"))
        last_chore.trigger()
        self._has_stopped.set()
        chores.join()
        drawing.join()

    def stop(self) -> None:
        self._is_stopping = True

    def _purpose(self) -> str:
        raise NotImplementedError

    def _renew(self) -> tuple[Any, ...]:
        """Decide and publish. Returns the gist, which is logged when it changes."""
        raise NotImplementedError

    def _stand_down(self, fault: Fault) -> None:
        """Publish what is safe to hear from a node that no longer looks."""
        raise NotImplementedError

    def _headline(self) -> Headline:
        raise NotImplementedError

    def _wiring(self) -> list[Headline]:
        """Whether the other nodes and the robot are as it takes them to be."""
        return []

    def _picture(self) -> bytes:
        """A serialised MarkerArray."""
        raise NotImplementedError

    def _needs_renewal(self) -> bool:
        """Before `check_rate` asks for it."""
        return self._inputs.has_changed

    def _start(self, warm_up: Callable[[], None], early: Iterable[Stream] = ()) -> None:
        """`warm_up` compiles the library's kernels that it needs. The `early` streams are heard meanwhile."""
        self._inputs.subscribe([*self._monitor.frames.streams, *early])
        warm_up()
        decoding.warm_up()
        self._inputs.subscribe(self._monitor.streams)
        self._diagnostics = Diagnostics(self._node, self._monitor)
        # Steady, so that the node goes on speaking when a simulation's clock stops or jumps.
        steady = RosClock(clock_type=ClockType.STEADY_TIME)
        self._node.create_timer(_SURVEY_PERIOD, self._survey, clock=steady)
        self._renew_if_needed()

    def _do_chores(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        while not self._is_stopping:
            try:
                executor.spin_once()
            except Exception:
                log.exception("unexpected error in a callback:")
        executor.shutdown()

    def _renew_if_needed(self) -> None:
        started = time.perf_counter()
        with self._inputs.lock:
            self._inputs.catch_up()
            if started < self._due and not self._needs_renewal():
                return
            self._inputs.has_changed, self._due = False, started + 1 / self._monitor.settings.check_rate
            gist = self._renew()
        self._diagnostics.record(started)
        if gist != self._logged and started - self._logged_at > 1.01:
            self._logged, self._logged_at = gist, started
            log.info("%s", self._headline().text)

    def _set_active(self, is_active: bool) -> None:
        with self._inputs.changing():
            self._monitor.is_active = is_active

    def _survey(self) -> None:
        self._inputs.survey()
        self._report()

    def _report(self) -> None:
        wiring = self._wiring()  # which asks DDS, and must not hold up a check
        with self._inputs.lock:
            self._diagnostics.publish(self._headline(), wiring)

    def _draw(self) -> None:
        rate, due = self._monitor.settings.marker_rate, time.perf_counter()
        while rate and not self._has_stopped.wait(due - time.perf_counter()):
            due = time.perf_counter() + 1 / max(rate, 1e-3)
            try:
                if self._marker_publisher.get_subscription_count():
                    self._marker_publisher.publish(self._picture())
            except Exception:
                log.exception("unexpected error in the markers:")

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        try:
            with self._inputs.changing():
                self._monitor.configure({p.name: p.value for p in parameters})
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
