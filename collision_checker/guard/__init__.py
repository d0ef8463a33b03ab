"""The velocity guard, with no ROS."""

from .guard import Guard
from .result import GuardResult

__all__ = ["Guard", "GuardResult"]
