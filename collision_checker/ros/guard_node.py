"""The velocity guard's topics. Each callback converts, calls and publishes."""

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from std_msgs.msg import Header

from ..engine.text import plain
from ..monitor.faults import Fault, fault_of
from ..monitor.frames import TransformTree
from ..monitor.guard import Decision, GuardMonitor
from ..monitor.guard.commands import CommandCode
from ..msg import GuardState
from ..warming import warm_up_guard
from .base import MonitorNode
from .diagnostics import Headline
from .lifecycle import ManagedNode
from .markers.guard import GuardMarkers
from .messages import as_stamp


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
        self._markers = GuardMarkers(self._monitor.frames.global_frame, self._monitor.settings)
        self._decision = Decision(0)
        self._start(warm_up_guard)

    def _purpose(self) -> str:
        return "guarding {} to {}".format(*self._topics)

    def _needs_renewal(self) -> bool:
        return self._monitor.commands.is_new

    def _renew(self) -> None:
        started, before = time.perf_counter(), self._decision
        self._renewal.reset()
        try:
            self._inputs.catch_up()
            decision = self._monitor.decide()
        except Exception as error:
            decision = Decision(self._inputs.now(), fault_of(error, "a callback"))
        self._publish(decision, self._monitor.must_send(decision))
        self._conclude(started, (decision.why.code, decision.why.source, decision.share > 0))
        if decision.why.code != before.why.code and not (decision.share or decision.obstacle):
            self._report()  # or a short fault would fall between two reports

    def _stand_down(self, fault: Fault) -> None:
        self._publish(Decision(self._inputs.now(), fault), True)
        self._report()
        for publisher in (self._twist_publisher, self._state_publisher):
            publisher.wait_for_all_acked(Duration(seconds=0.1))

    def _publish(self, decision: Decision, must_send: bool) -> None:
        self._decision, twist, frames = decision, Twist(), self._monitor.frames
        twist.linear.x, twist.linear.y, twist.angular.z = decision.twist
        stamp = as_stamp(decision.stamp)
        if must_send and self._is_stamped:
            header = Header(stamp=stamp, frame_id=frames.robot_frame)
            self._twist_publisher.publish(TwistStamped(header=header, twist=twist))
        elif must_send:
            self._twist_publisher.publish(twist)
        state = GuardState(
            header=Header(stamp=stamp, frame_id=frames.global_frame),
            limited=decision.is_limited,
            share=decision.share,
            twist=twist,
            reason_code=int(decision.why.code),
            reason=str(decision.why),
            source=decision.why.source,
            obstacle=decision.obstacle,
        )
        state.point.x, state.point.y = decision.result.point.tolist() if decision.result else (math.nan,) * 2
        self._state_publisher.publish(state)

    def _headline(self) -> Headline:
        decision, level = self._decision, DiagnosticStatus.ERROR
        if not decision.is_limited or decision.why.code == CommandCode.NO_COMMAND:
            level = DiagnosticStatus.OK
        elif decision.obstacle:
            level = DiagnosticStatus.WARN
        return Headline("guard", level, plain(decision.summary), {"share": f"{decision.share:.2f}"})

    def _picture(self) -> bytes:
        return self._markers.encode_decision(self._decision)
