"""The monitor's settings as ROS parameters."""

import functools
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from ..monitor.parameters import Parameters
from ..monitor.settings import Parameter


def declare(node: Node, parameter: Parameter) -> Any:
    descriptor = ParameterDescriptor(
        description=parameter.meaning,
        additional_constraints=parameter.allowed,
        read_only=not parameter.is_live,
        dynamic_typing=True,  # so that 1 will do for 1.0
    )
    return node.declare_parameter(parameter.name, parameter.default, descriptor).value


def parameters_of(node: Node) -> Parameters:
    """rclpy has no public list of those that the user set."""
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    return Parameters(given, functools.partial(declare, node))
