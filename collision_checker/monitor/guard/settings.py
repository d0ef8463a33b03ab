"""The guard's own parameters, and which of the monitor's apply to it."""

from dataclasses import dataclass
from typing import Any

from ..settings import Parameter, Settings, SettingsTable, setting

GUARD_MARGIN = 0.05

_AS_THEY_ARE = (
    "robot_base_frame",
    "odom_frame",
    "transform_tolerance",
    "footprint",
    "robot_radius",
    "footprint_topic",
    "published_padding",
    "marker_rate",
)
_CHANGED: dict[str, dict[str, Any]] = {
    "global_frame": {
        "default": "odom",
        "meaning": "The frame of the checks. It must not move with the robot.",
    },
    "margin": {"default": GUARD_MARGIN, "meaning": "[m] The gap that the robot keeps."},
    "check_rate": {"default": 25.0, "meaning": "[Hz] How often a standing command is checked again."},
    "sources": {"default": ("scan",)},
    "scan.type": {"default": "scan"},
    "source_timeout": {"default": 0.5},
}


def as_the_guard_has_it(parameter: Parameter) -> Parameter:
    """With no meaning, if it does not apply."""
    name = parameter.name
    if name in _CHANGED or name in _AS_THEY_ARE or name not in Settings.names():
        return parameter._replace(**_CHANGED.get(name, {}))
    return parameter._replace(meaning="", default=() if name == "plan_topics" else parameter.default)


@dataclass(frozen=True)
class GuardSettings(SettingsTable):
    acceleration: float = setting(1.0, "[m/s^2] The default of deceleration.", least=1e-3)
    angular_acceleration: float = setting(2.0, "[rad/s^2] The default of angular_deceleration.", least=1e-3)
    deceleration: float = setting(0.0, "[m/s^2] How hard the base brakes, at least. 0 takes acceleration.")
    angular_deceleration: float = setting(
        0.0, "[rad/s^2] The same on the spot. 0 takes angular_acceleration."
    )
    minimum_turning_radius: float = setting(0.0, "[m] Of a car. 0 is a base that can turn on the spot.")
    unseen_speed: float = setting(0.1, "[m/s] Into space that no sensor has seen. 0 is never.")
    reaction_time: float = setting(0.1, "[s] 1 / check_rate, plus all delays until the base acts.", most=10)
    cmd_vel_in_topic: str = setting("cmd_vel_smoothed", "Where the driver's commands come.")
    cmd_vel_out_topic: str = setting("cmd_vel", "Where the base takes its commands.")
    enable_stamped_cmd_vel: bool = setting(False, "Both are TwistStamped rather than Twist.")
    command_timeout: float = setting(0.5, "[s] A driver that is silent for longer is stopped.", least=1e-3)
    odom_topic: str = setting("odom", "The nav_msgs/Odometry that gives the robot's velocity.")
    odom_timeout: float = setting(0.3, "[s] Older odometry is stale.", least=1e-3)

    def check(self, shared: Settings) -> None:
        if self.reaction_time < 1 / shared.check_rate:
            raise ValueError(
                f"reaction_time must include the {1 / shared.check_rate:g} s between two checks: "
                "raise it, or check_rate"
            )
        if shared.global_frame.lstrip("/") == shared.robot_base_frame.lstrip("/"):
            raise ValueError("global_frame must not move with the robot: use odom")
