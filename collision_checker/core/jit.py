"""The four ways in which a function is compiled.

Python calls a `kernel`; kernels call `helper` and `inline` functions. Only a `kernel_that_allocates` may
create arrays. The rest run without reference counting, which makes passing a tuple of arrays cheap; so a
kernel that allocates must never take an array back from one of them, as it would free it once too often.
fastmath stays off, because it lets NaN through comparisons.
"""

import functools
import inspect
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from .cache import is_cached, kernel_folder, seal

__all__ = ["helper", "inline", "is_cached", "kernel", "kernel_that_allocates", "loaded_kernels"]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_CALLED_BY_KERNELS = {**_OPTIONS, "_nrt": False, "no_cpython_wrapper": True}
_loading = threading.Lock()

loaded_kernels: dict[str, Any] = {}
"""numba's dispatcher for each kernel that has been called."""


def helper(function: Function) -> Function:
    # Left unset, forceinline would be inherited from the first caller.
    return cast(Function, numba.njit(**_CALLED_BY_KERNELS, forceinline=False)(function))


def inline(function: Function) -> Function:
    return cast(Function, numba.njit(**_CALLED_BY_KERNELS, forceinline=True)(function))


def kernel(function: Function) -> Function:
    return _load_on_first_call(function, allocates=False)


def kernel_that_allocates(function: Function) -> Function:
    return _load_on_first_call(function, allocates=True)


def _load_on_first_call(function: Function, allocates: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    name = f"{function.__module__}.{function.__name__}"

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if name not in loaded_kernels:
            with _loading, warnings.catch_warnings():
                # numba remarks whenever one record type begins with the fields of another.
                warnings.simplefilter("ignore", numba.NumbaExperimentalFeatureWarning)
                if name not in loaded_kernels:
                    loaded_kernels[name] = _compile(function, allocates, arguments)
        return loaded_kernels[name](*arguments)

    return cast(Function, call)


def _compile(function: Callable[..., Any], allocates: bool, arguments: tuple[Any, ...]) -> Any:
    """Compile for these arguments' types and no others, so that nothing compiles in mid-run."""
    signature = tuple(numba.typeof(argument) for argument in arguments)
    folder = kernel_folder(Path(inspect.getfile(function)), function.__name__)
    callers_setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        dispatcher = numba.njit(**_OPTIONS, _nrt=allocates, cache=folder is not None)(function)
    finally:
        numba.config.CACHE_DIR = callers_setting
    try:
        dispatcher.compile(signature)
    except OSError:
        # A full disk loses the cache, not the kernel.
        dispatcher = numba.njit(**_OPTIONS, _nrt=allocates)(function)
        dispatcher.compile(signature)
    if folder is not None and dispatcher.stats.cache_misses:
        seal(folder)
    dispatcher.disable_compile()
    return dispatcher
