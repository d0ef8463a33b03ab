"""A request's Path as bytes, which rclpy offers for topics but not for services.

rclpy turns a request into Python objects by calling the capsule `_CONVERT_TO_PY` on the class of the type
that it is given. Ours serialises the Path, empties it, and lets the stock converter do the other fields.
That is private to rclpy, so it is tried once at the start, and the stock route is kept for when it fails.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.serialization import deserialize_message, serialize_message
from rclpy.type_support import check_for_type_support
from rosidl_generator_py import import_type_support

from ..monitor.cdr.decoding import decode_path
from ..monitor.faults import log

_POINTER = ctypes.c_void_p
_CONVERTER = ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER)
CAPSULES = ("_TYPE_SUPPORT", "_CREATE_ROS_MESSAGE", "_DESTROY_ROS_MESSAGE")


class RawRequest(NamedTuple):
    request: Any  # whose path is empty
    path: bytes


class _Allocator(ctypes.Structure):
    _fields_ = (("functions_and_state", _POINTER * 5),)


class _SerializedMessage(ctypes.Structure):
    _fields_ = (
        ("buffer", _POINTER),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", _Allocator),
    )


def address_in(capsule: Any) -> int:
    unwrap = ctypes.PYFUNCTYPE(_POINTER, ctypes.py_object, ctypes.c_char_p)
    return int(unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None))


def capsule_of(function: Any) -> Any:
    """It does not keep the function alive."""
    wrap = ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER, ctypes.c_char_p, _POINTER)
    return wrap(("PyCapsule_New", ctypes.pythonapi))(ctypes.cast(function, _POINTER), None, None)


def type_to_take(request_type: Any) -> Any:
    """What to give rclpy in place of this type. It then takes a RawRequest, or the exception that arose."""
    if next(iter(request_type.get_fields_and_field_types().items()), None) != ("path", "nav_msgs/Path"):
        return request_type
    try:
        stand_in = _stand_in(request_type)
        _try_out(stand_in, request_type)
    except Exception as error:
        log.warning("this rclpy gives no bytes, so long paths in requests are slow: %r", error)
        return request_type
    return stand_in


def _stand_in(request_type: Any) -> Any:
    check_for_type_support(request_type)
    stock = type(request_type)
    convert_the_rest, take_path = _CONVERTER(address_in(stock._CONVERT_TO_PY)), _path_taker()

    @_CONVERTER
    def convert(request: int) -> Any:
        try:
            path = take_path(request)  # the first field has the request's own address
            return RawRequest(convert_the_rest(request), path)
        except BaseException as error:  # rclpy cannot take one from here
            return error

    capsules = {name: getattr(stock, name) for name in CAPSULES}
    return type("StandIn", (), {**capsules, "_CONVERT_TO_PY": capsule_of(convert), "convert": convert})()


def _path_taker() -> Callable[[int], bytes]:
    """A symbol is found among the libraries that a loaded one depends on, whatever they are called."""
    check_for_type_support(Path)
    support = _POINTER(address_in(type(Path)._TYPE_SUPPORT))
    ros = ctypes.CDLL(sys.modules[rclpy_implementation.__name__].__file__)
    paths = ctypes.CDLL(import_type_support("nav_msgs").__file__)
    ros.rcutils_get_default_allocator.restype = _Allocator
    paths.nav_msgs__msg__Path__init.restype = ctypes.c_bool

    def take(path: int) -> bytes:
        message = _SerializedMessage(allocator=ros.rcutils_get_default_allocator())
        try:
            if ros.rmw_serialize(_POINTER(path), support, ctypes.byref(message)):
                raise RuntimeError("rmw_serialize has failed")
            data = ctypes.string_at(message.buffer, message.length)
        finally:
            ros.rcutils_uint8_array_fini(ctypes.byref(message))
        paths.nav_msgs__msg__Path__fini(_POINTER(path))
        if not paths.nav_msgs__msg__Path__init(_POINTER(path)):
            raise MemoryError
        return data

    return take


def _try_out(stand_in: Any, request_type: Any) -> None:
    request = request_type(path=Path(poses=[PoseStamped(), PoseStamped()]))
    request.path.header.frame_id, request.path.poses[1].pose.position.y = "here", 2.5
    rest, data = deserialize_message(serialize_message(request), stand_in)
    path = decode_path(data)
    if rest != request_type() or (path.frame, path.poses[:, 1].tolist()) != ("here", [0.0, 2.5]):
        raise RuntimeError("a request came out changed")
