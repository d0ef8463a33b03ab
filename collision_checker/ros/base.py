"""What the nodes share: inputs, parameters, timers, diagnostics, markers, and serving until stopped."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, Generic

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock as RosClock
from rclpy.clock import ClockType
from rclpy.executors import SingleThreadedExecutor
from visualization_msgs.msg import MarkerArray

from ..core.jit import is_cached
from ..monitor.cdr import decoding
from ..monitor.faults import Code, Fault, log
from ..monitor.frames import TransformTree
from ..monitor.settings import Settings
from ..monitor.topics import Topic
from .diagnostics import Diagnostics, Headline
from .inputs import Inputs, MonitorType
from .lifecycle import ManagedNode
from .log import RosLog
from .parameters import unused_parameters
from .tf2 import tf2_if_installed

_SURVEY_PERIOD = 1.0


class MonitorNode(Generic[MonitorType]):
    """A subclass makes its publishers, and then calls `_start`. Raises ValueError or OSError if it cannot."""

    def __init__(
        self, node: ManagedNode, tree: TransformTree | None, monitor_type: type[MonitorType]
    ) -> None:
        log.addHandler(RosLog(node.get_logger()))
        log.setLevel(logging.INFO)
        if not is_cached():
            log.info("Compiling the kernels. Later starts load them from the cache.")
        self._node, self._is_stopping, self._is_outdated = node, False, True
        self._inputs = Inputs(node, tree or tf2_if_installed(), self._on_change, monitor_type)
        self._monitor: MonitorType = self._inputs.monitor
        node.manage(self._set_active)
        if unused := unused_parameters(node):
            log.warning("these parameters are misspelt or do not apply: %s", ", ".join(unused))
        node.add_on_set_parameters_callback(self._on_parameters)
        self._marker_publisher = node.create_publisher(MarkerArray, "~/markers", 1)
        self._logged: tuple[Any, ...] = ()
        self._logged_at = 0.0

    def serve(self) -> None:
        """Until `stop`. Its last word is that it has shut down."""
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        log.info("Ready: %s against %s", self._purpose(), ", ".join(self._monitor.settings.sources))
        while not self._is_stopping:
            try:
                executor.spin_once()
                if self._needs_renewal():
                    self._renew()
            except Exception:
                log.exception("unexpected error in a callback:")
        self._stand_down(Fault(Code.SHUTDOWN, "the node has shut down"))
        executor.shutdown()

    def stop(self) -> None:
        self._is_stopping = True

    def _purpose(self) -> str:
        raise NotImplementedError

    def _renew(self) -> None:
        """Catch up, decide and publish. It ends with `_conclude`."""
        raise NotImplementedError

    def _stand_down(self, fault: Fault) -> None:
        """Publish what is safe to hear from a node that no longer looks."""
        raise NotImplementedError

    def _headline(self) -> Headline:
        raise NotImplementedError

    def _wiring(self) -> list[Headline]:
        """Whether it is connected to the other nodes as it must be."""
        return []

    def _picture(self) -> bytes:
        """A serialised MarkerArray."""
        raise NotImplementedError

    def _needs_renewal(self) -> bool:
        return self._is_outdated

    def _start(self, warm_up: Callable[[], None], early_topics: Iterable[Topic] = ()) -> None:
        """`warm_up` compiles the library's kernels that it needs. `early_topics` are heard meanwhile."""
        self._inputs.subscribe([*self._monitor.frames.topics(), *early_topics])
        warm_up()
        decoding.warm_up()
        # Only now, or unstamped data that had queued up meanwhile would pass for fresh.
        self._inputs.subscribe(self._monitor.topics)
        self._diagnostics = Diagnostics(self._node, self._monitor)
        self._start_timers()
        self._renew()

    def _start_timers(self) -> None:
        # Steady, so that the node goes on speaking when a simulation's clock stops or jumps.
        steady, settings = RosClock(clock_type=ClockType.STEADY_TIME), self._monitor.settings

        def every(period: float, callback: Callable[[], None]) -> Any:
            return self._node.create_timer(period, callback, clock=steady)

        self._renewal = every(1 / settings.check_rate, self._renew)
        every(_SURVEY_PERIOD, self._survey)
        if settings.marker_rate:
            every(1 / max(settings.marker_rate, 1e-3), self._show)

    def _on_change(self) -> None:
        """Whichever callback notices a change, the node renews once, after it has returned."""
        self._is_outdated = True

    def _set_active(self, is_active: bool) -> None:
        with self._inputs.changing():
            self._monitor.is_active = is_active

    def _conclude(self, started: float, gist: tuple[Any, ...]) -> None:
        """Note the latency since this `time.perf_counter`, and log the headline if its gist is new."""
        self._diagnostics.record(started)
        if gist != self._logged and started - self._logged_at > 1.01:
            self._logged, self._logged_at = gist, started
            log.info("%s", self._headline().text)

    def _survey(self) -> None:
        self._inputs.survey()
        self._report()

    def _report(self) -> None:
        with self._inputs.lock:
            self._diagnostics.publish(self._headline(), self._wiring())

    def _show(self) -> None:
        if self._marker_publisher.get_subscription_count():
            self._marker_publisher.publish(self._picture())

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        try:
            self._monitor.configure(
                {p.name: p.value for p in parameters if p.name in Settings.__dataclass_fields__}
            )
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._on_change()
        return SetParametersResult(successful=True)
