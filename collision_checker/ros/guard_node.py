"""The velocity guard's topics. Each callback converts, calls and publishes."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from std_srvs.srv import Empty

from ..engine.text import plain
from ..guard.premises import Premises
from ..monitor.cdr.encoding import encode_guard_state, encode_twist
from ..monitor.faults import Fault, log
from ..monitor.frames import TransformTree
from ..monitor.guard import Decision, GuardMonitor
from ..monitor.guard.commands import CommandCode
from ..monitor.sources.sensors import SensorDecoder
from ..msg import GuardState
from ..warming import warm_up_guard
from .base import MonitorNode
from .diagnostics import Headline
from .lifecycle import ManagedNode
from .markers import Markers


class VelocityGuardNode(MonitorNode[GuardMonitor]):
    def __init__(self, node: ManagedNode, tree: TransformTree | None = None) -> None:
        super().__init__(node, tree, GuardMonitor)
        settings = self._monitor.guard_settings
        self._topics = [
            *map(node.resolve_topic_name, (settings.cmd_vel_in_topic, settings.cmd_vel_out_topic))
        ]
        if self._topics[0] == self._topics[1]:
            raise ValueError(f"cmd_vel_in_topic and cmd_vel_out_topic are both {self._topics[0]}")
        self._is_stamped = settings.enable_stamped_cmd_vel
        kind = TwistStamped if self._is_stamped else Twist
        self._twist_publisher = node.create_publisher(kind, settings.cmd_vel_out_topic, 1)
        self._state_publisher = node.create_publisher(GuardState, "~/state", 10)
        self._markers = Markers(
            self._monitor.frames.global_frame, self._monitor.settings.marker_rate, self._inputs.lock
        )
        self._decision = Decision(0)
        self._premises: Premises | None = None  # of the last proof
        node.create_service(Empty, "~/forget", self._forget)
        self._worker = ThreadPoolExecutor(len(self._monitor.sources), "sensors")
        self._monitor.sight.start_work, self._monitor.sight.give_way = self._worker.submit, self._give_way
        for source in self._monitor.sources:
            source.start_work = self._start_work
            if isinstance(source.decoder, SensorDecoder):
                source.decoder.give_way = self._give_way
        self._start(warm_up_guard)

    def serve(self) -> None:
        with self._worker:  # which must not wake a node that is gone
            super().serve()

    def _start_work(self, work: Callable[[], Any]) -> Future[Any]:
        future = self._worker.submit(work)
        future.add_done_callback(lambda _: self._inputs.waiter.wake())
        return future

    def _give_way(self) -> None:
        """So that a decision waits for one step at most. Only a sleep frees the core, as well as the GIL."""
        time.sleep(1e-5)
        with self._inputs.lock:
            pass

    def _forget(self, _: Empty.Request, response: Empty.Response) -> Empty.Response:
        with self._inputs.changing():
            self._monitor.sight.forget()
        return response

    def _purpose(self) -> str:
        return "guarding {} to {}".format(*self._topics)

    def _needs_renewal(self) -> bool:
        return self._monitor.commands.is_new

    def _renew(self) -> tuple[Any, ...]:
        before, decision = self._decision, self._monitor.decide(time.monotonic())
        self._publish(decision, self._monitor.must_send(decision))
        if decision.why.code != before.why.code and not (decision.share or decision.is_in_the_way):
            self._report()  # or a short fault would fall between two reports
        return decision.why.code, decision.why.source, decision.share > 0

    def _stand_down(self, fault: Fault) -> None:
        decision = self._monitor.stop(fault)._replace(stamp=self._inputs.now())
        self._monitor.must_send(decision)  # so that it knows what the base was last told
        self._publish(decision, True)
        self._report()
        for publisher in (self._twist_publisher, self._state_publisher):
            publisher.wait_for_all_acked(Duration(seconds=0.1))

    def _publish(self, decision: Decision, must_send: bool) -> None:
        self._decision, frames = decision, self._monitor.frames
        self._premises = decision.result.premises if decision.result else self._premises
        if must_send:
            frame = frames.robot_frame if self._is_stamped else None
            self._twist_publisher.publish(encode_twist(decision, frame))
        self._state_publisher.publish(encode_guard_state(decision, frames.global_frame))

    def _headline(self) -> Headline:
        decision, level = self._decision, DiagnosticStatus.ERROR
        if not decision.is_limited or decision.why.code == CommandCode.NO_COMMAND:
            level = DiagnosticStatus.OK
        elif decision.is_in_the_way:
            level = DiagnosticStatus.WARN
        return Headline("guard", level, plain(decision.summary), {"share": f"{decision.share:.2f}"})

    def _wiring(self) -> list[Headline]:
        return [*self._other_twists(), *self._premises_taken()]

    def _other_twists(self) -> list[Headline]:
        """DDS connects no two ends whose types differ, and says nothing."""
        ends = (
            *self._node.get_publishers_info_by_topic(self._topics[0]),
            *self._node.get_subscriptions_info_by_topic(self._topics[1]),
        )
        other = "geometry_msgs/msg/Twist" + "Stamped" * (not self._is_stamped)
        if not (nodes := sorted({end.node_name for end in ends if end.topic_type == other})):
            return []
        remedy = f"set enable_stamped_cmd_vel to {str(not self._is_stamped).lower()}"
        problem = f"{', '.join(nodes)} cannot hear or be heard, having {other}: {remedy}"
        log.error("%s", problem)
        return [Headline("twists", DiagnosticStatus.ERROR, problem, {})]

    def _premises_taken(self) -> list[Headline]:
        if not self._premises:
            return []
        *figures, warnings = self._premises
        values = {name: f"{figure:.3f}" for name, figure in zip(Premises._fields, figures)}
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        return [Headline("premises", level, "; ".join(warnings) or "as stated", values)]

    def _picture(self) -> bytes:
        with self._inputs.lock:
            sight = self._monitor.sight.copy() if self._monitor.sight.has_sensors else None
        return self._markers.encode_decision(self._decision, self._monitor.settings.margin, sight)
