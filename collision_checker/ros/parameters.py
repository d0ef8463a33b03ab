"""The monitor's settings as ROS parameters."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from ..monitor.settings import Parameter


def declare(node: Node, parameter: Parameter) -> Any:
    descriptor = ParameterDescriptor(
        description=parameter.meaning,
        additional_constraints=parameter.allowed,
        read_only=not parameter.is_live,
        dynamic_typing=True,  # so that 1 will do for 1.0
    )
    return node.declare_parameter(parameter.name, parameter.default, descriptor).value


def unused_parameters(node: Node) -> list[str]:
    """Those that the user set and nothing declared. rclpy has no public list of them."""
    return sorted(name for name in node._parameter_overrides if not node.has_parameter(name))
