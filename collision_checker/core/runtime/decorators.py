"""The ways in which a function is compiled.

Python calls a `kernel`; kernels call `helper` and `inline` functions. Only a `kernel_that_allocates` may
create arrays. The rest run without reference counting, which makes passing a tuple of arrays cheap; so a
kernel that allocates must never take an array back from one of them, as it would free it once too often.
A helper is optimised again in every kernel that uses it, so what is large and shared is `linked` instead.
fastmath stays off, because it lets NaN through comparisons.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from .compiling import inner_function
from .loading import Kernel, known_kernels, load_kernel, loaded_kernels

__all__ = ["helper", "inline", "kernel", "kernel_that_allocates", "linked", "load", "natively", "unchecked"]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_CALLED_BY_KERNELS = {**_OPTIONS, "_nrt": False, "no_cpython_wrapper": True}


def helper(function: Function) -> Function:
    # Left unset, forceinline would be inherited from the first caller.
    return cast(Function, inner_function(function, **_CALLED_BY_KERNELS, forceinline=False))


def inline(function: Function) -> Function:
    return cast(Function, inner_function(function, **_CALLED_BY_KERNELS, forceinline=True))


def kernel(function: Function, examples: tuple[Any, ...] | None = None) -> Function:
    """It takes the types of the examples, or else those of its first call."""
    return _load_on_first_call(function, {**_OPTIONS, "_nrt": False}, examples)


def kernel_that_allocates(function: Function) -> Function:
    return _load_on_first_call(function, {**_OPTIONS, "_nrt": True}, None)


def linked(*examples: Any, from_python: bool = False) -> Callable[[Function], Function]:
    """Compiled and cached once, for the types of these arguments. Compiled code calls it by its address."""

    def decorate(function: Function) -> Function:
        options = {**_CALLED_BY_KERNELS, "no_cpython_wrapper": not from_python}
        call = _load_on_first_call(function, options, examples)

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            convention, returns = context.call_conv, signature.return_type
            kind = convention.get_function_type(returns, signature.args)
            callee = cgutils.get_or_insert_function(builder.module, kind, _name_of(function))
            status, result = convention.call_function(builder, callee, returns, signature.args, arguments)
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
            return result

        def signature_for(*given: Any) -> Any:
            (signature,) = load(call).nopython_signatures
            fits = map(load(call).typingctx.can_convert, given, signature.args)
            return None if None in fits else signature

        return natively(signature_for, build)(call)

    return decorate


def natively(signature_for: Callable[..., Any], build: Callable[..., Any]) -> Callable[[Function], Function]:
    """In compiled code, replace a function by the LLVM instructions that `build` emits."""

    def decorate(function: Function) -> Function:
        typer = functools.wraps(function)(lambda *given: signature_for(*given))
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(build)
        return function

    return decorate


def load(function: Function) -> Function:
    """What a kernel with examples passes its calls on to. Calling that directly saves a Python call."""
    return getattr(function, "load", lambda: function)()


def unchecked(function: Function) -> Function:
    """For a caller that has checked each argument's type itself. That saves a fifth of a microsecond."""
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            (compiled,) = load(function).overloads.values()  # type: ignore[attr-defined]
            entry = compiled.entry_point
        return entry(*arguments)

    return function if numba.config.DISABLE_JIT else cast(Function, call)


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def _load_on_first_call(function: Function, options: dict[str, Any], examples: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    name = _name_of(function)
    known_kernels[name] = known = Kernel(name, function, options, examples)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return (loaded_kernels.get(name) or load_kernel(known, arguments))(*arguments)

    vars(call)["kernel"] = known
    if examples:
        vars(call)["load"] = lambda: loaded_kernels.get(name) or load_kernel(known)
    return cast(Function, call)
