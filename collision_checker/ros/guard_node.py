"""The velocity guard's topics. Each callback converts, calls and publishes."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from ..engine.text import plain
from ..monitor.cdr.encoding import encode_guard_state, encode_twist
from ..monitor.faults import Fault
from ..monitor.frames import TransformTree
from ..monitor.guard import Decision, GuardMonitor
from ..monitor.guard.commands import CommandCode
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
        self._start(warm_up_guard)

    def _purpose(self) -> str:
        return "guarding {} to {}".format(*self._topics)

    def _needs_renewal(self) -> bool:
        return self._monitor.commands.is_new

    def _renew(self) -> tuple[Any, ...]:
        before, decision = self._decision, self._monitor.decide()
        self._publish(decision, self._monitor.must_send(decision))
        if decision.why.code != before.why.code and not (decision.share or decision.obstacle):
            self._report()  # or a short fault would fall between two reports
        return decision.why.code, decision.why.source, decision.share > 0

    def _stand_down(self, fault: Fault) -> None:
        decision = Decision(self._inputs.now(), fault)
        self._monitor.must_send(decision)  # so that it knows what the base was last told
        self._publish(decision, True)
        self._report()
        for publisher in (self._twist_publisher, self._state_publisher):
            publisher.wait_for_all_acked(Duration(seconds=0.1))

    def _publish(self, decision: Decision, must_send: bool) -> None:
        self._decision, frames = decision, self._monitor.frames
        if must_send:
            frame = frames.robot_frame if self._is_stamped else None
            self._twist_publisher.publish(encode_twist(decision, frame))
        self._state_publisher.publish(encode_guard_state(decision, frames.global_frame))

    def _headline(self) -> Headline:
        decision, level = self._decision, DiagnosticStatus.ERROR
        if not decision.is_limited or decision.why.code == CommandCode.NO_COMMAND:
            level = DiagnosticStatus.OK
        elif decision.obstacle:
            level = DiagnosticStatus.WARN
        return Headline("guard", level, plain(decision.summary), {"share": f"{decision.share:.2f}"})

    def _picture(self) -> bytes:
        return self._markers.encode_decision(self._decision, self._monitor.settings.margin)
