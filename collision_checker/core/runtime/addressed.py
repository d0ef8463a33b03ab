"""A Python object as an argument of a user's compiled function, which reads its `address`."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import NativeValue, box, make_attribute_wrapper, models, register_model, unbox

from .versions import version


class AddressedType(types.Type):
    """For a class's `_numba_type_`."""

    def __init__(self, name: str) -> None:
        # With our version in its name, a user's cached function is compiled again after an upgrade.
        super().__init__(f"{name}({version()})")


@register_model(AddressedType)
class _AddressedModel(models.StructModel):
    """In a user's compiled code. `reference` keeps the Python object alive, in a jitclass for instance."""

    def __init__(self, manager: Any, kind: AddressedType) -> None:
        reference = types.MemInfoPointer(types.voidptr)
        members = [("address", types.intp), ("reference", reference), ("owner", types.pyobject)]
        super().__init__(manager, kind, members)


make_attribute_wrapper(AddressedType, "address", "address")


@unbox(AddressedType)
def _from_python(kind: AddressedType, owner: Any, c: Any) -> NativeValue:
    handle = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    address = c.pyapi.object_getattr_string(owner, "address")
    handle.address, handle.owner = c.pyapi.number_as_ssize_t(address), owner
    c.pyapi.decref(address)
    handle.reference = c.pyapi.nrt_meminfo_new_from_pyobject(cgutils.voidptr_t(None), owner)
    return NativeValue(handle._getvalue())


@box(AddressedType)
def _to_python(kind: AddressedType, value: Any, c: Any) -> Any:
    owner = cgutils.create_struct_proxy(kind)(c.context, c.builder, value).owner
    c.pyapi.incref(owner)
    c.context.nrt.decref(c.builder, kind, value)
    return owner
