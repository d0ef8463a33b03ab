"""A request that is converted once, so that sending it costs Python what it would cost C++."""

import ctypes
from typing import Any

from collision_checker.ros.raw_requests import address_in, capsule_of

_POINTER = ctypes.c_void_p
_CREATE, _DESTROY = ctypes.PYFUNCTYPE(_POINTER), ctypes.PYFUNCTYPE(None, _POINTER)
_CONVERT = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.py_object, _POINTER)


def prepared(request: Any) -> Any:
    """rclpy takes it for a request of the same type. Its memory is never freed."""
    stock = type(type(request))
    message = _CREATE(address_in(stock._CREATE_ROS_MESSAGE))()
    if not _CONVERT(address_in(stock._CONVERT_FROM_PY))(request, message):
        raise ValueError("the request cannot be converted")
    functions = {
        "_CREATE_ROS_MESSAGE": _CREATE(lambda: message),
        "_CONVERT_FROM_PY": _CONVERT(lambda *_: True),
        "_DESTROY_ROS_MESSAGE": _DESTROY(lambda _: None),
    }
    capsules = {name: capsule_of(function) for name, function in functions.items()}
    return type("Prepared", (type(request),), {**capsules, "functions": functions})()
