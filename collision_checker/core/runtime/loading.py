"""A kernel's way into this process: from the cache if it is there, and else through the compiler."""

import contextlib
import functools
import gc
import logging
import pickle
import threading
import timeit
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import llvmlite.binding
import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from . import cache
from .compiling import KernelCompiler
from .versions import version_of

_PROBES_TO_COMPILE_ALL = 45_000
"""Measured: the time of a cold `warm_up()`, over that of the probe in `_announce`."""

_loading = threading.RLock()

log = logging.getLogger("collision_checker")


class Kernel(NamedTuple):
    name: str
    function: Callable[..., Any]
    options: dict[str, Any]
    examples: tuple[Any, ...] | None

    @property
    def version(self) -> str:
        return version_of(self.function.__code__.co_filename)


known_kernels: dict[str, Kernel] = {}
"""Those of every module that has been imported."""

loaded_kernels: dict[str, Any] = {}
"""numba's dispatcher for each kernel that has been called."""

claim: Callable[[str], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext
"""Held while a kernel loads. Processes that share the work set it, so that no two compile the same."""


def load_kernel(kernel: Kernel, arguments: tuple[Any, ...] = ()) -> Any:
    """For the types of its examples or else of these, and no others, so that nothing compiles in mid-run."""
    with _loading:
        if kernel.name not in loaded_kernels:
            for callee in linked_by(kernel):
                load_kernel(callee)
            signature = tuple(map(numba.typeof, kernel.examples or arguments))
            with claim(kernel.name):
                loaded_kernels[kernel.name] = _dispatcher_for(kernel, signature)
    return loaded_kernels[kernel.name]


def linked_by(kernel: Kernel) -> Iterator[Kernel]:
    """What must have an address before its machine code can be loaded."""
    functions = [kernel.function]
    for function in functions:
        for callee in map(function.__globals__.get, function.__code__.co_names):
            if not callable(callee):
                continue
            if isinstance(inner := getattr(callee, "kernel", None), Kernel) and inner.examples:
                yield inner
            elif (helper := getattr(callee, "py_func", None)) and helper not in functions:
                functions.append(helper)


def missing_kernels() -> set[str]:
    """The known kernels that are in no cache."""
    kept = functools.cache(cache.names_kept)
    return {name for name, kernel in known_kernels.items() if name not in kept(kernel.version)}


def _dispatcher_for(kernel: Kernel, signature: tuple[Any, ...]) -> Any:
    dispatcher = numba.njit(**kernel.options, pipeline_class=KernelCompiler)(kernel.function)
    dispatcher._cache = _Cache(kernel)
    with warnings.catch_warnings(), _collecting_seldom():
        # numba remarks whenever one record type begins with the fields of another.
        warnings.simplefilter("ignore", numba.NumbaExperimentalFeatureWarning)
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    (compiled,) = dispatcher.overloads.values()
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    llvmlite.binding.add_symbol(kernel.name, address)
    return dispatcher


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """The compiler's many objects would keep Python's collector busy for a tenth of the time."""
    first, *others = gc.get_threshold()
    gc.set_threshold(first and max(first, 50_000), *others)
    try:
        yield
    finally:
        gc.set_threshold(first, *others)


class _Cache(NullCache):
    """numba's own is keyed on a path, and imports the whole compiler before it loads anything."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = cache.read(self._kernel.version, self._kernel.name, signature)
        if content is None:
            _announce()
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        library, described = compiled.library, compiled.fndesc
        if library.has_dynamic_globals:  # which are addresses in this process
            return
        # numba also keeps the bitcode, to inline it. We call by address, so the names will do.
        entries = {described.llvm_func_name, described.llvm_cpython_wrapper_name}
        defined = entries & {function.name for function in library.get_defined_functions()}
        library._shared_module = llvmlite.binding.parse_assembly(
            "".join(f'@"{name}" = global i8 0\n' for name in defined)
        )
        cache.write(self._kernel.version, self._kernel.name, signature, serialize.dumps(compiled._reduce()))


@functools.cache
def _announce() -> None:
    """Once in a process. Unless the program has set up logging, it goes to stderr."""
    probe = min(timeit.repeat(lambda: sorted(map(str, range(10_000))), number=1))
    seconds = _PROBES_TO_COMPILE_ALL * probe * len(missing_kernels()) / len(known_kernels)
    log.warning(
        "Compiling collision_checker's kernels as they are first used: about %d s for all. %s",
        5 * max(round(seconds / 5), 1),
        "Later runs load them." if cache.writable_root() else "To keep them, set NUMBA_CACHE_DIR.",
    )
