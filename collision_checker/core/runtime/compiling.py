"""numba's compiler, less the work that our many small functions do not need.

Those that only kernels call are optimised, and made machine code, within those kernels alone. What is
overridden here only saves time: a version of numba that names it otherwise compiles as usual.
"""

import ctypes
import os
from collections.abc import Callable
from typing import Any, ClassVar

import numba
from llvmlite.binding import Linkage
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_THIS_PROCESS = os.urandom(4).hex()
"""In each symbol's name. numba only numbers them, so a kernel could be linked to a namesake in cached code,
which may have been compiled for another CPU and pass its vectors otherwise."""

_NEEDLESS = {"WithLifting", "InlineClosureLikes", "InlineInlinables", "LiteralUnroll", "NopythonRewrites"}
"""Passes for `with`, closures, comprehensions and sums of whole arrays."""

_ENVIRONMENT = ctypes.c_void_p()
"""numba stores each function's environment at an address. Only a kernel's is ever read."""


class _Typing:
    """numba tries every definition of `+` or `min` again, each time that it meets one."""

    _known: ClassVar[dict[Any, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, given: Any, named: Any) -> Any:
        # What numba does for arrays depends on whether the caller counts references.
        is_scalar = all(isinstance(kind, types.Number | types.Boolean) for kind in given)
        if named or not (is_scalar or isinstance(function, types.Dispatcher)):
            return self._context.resolve_function_type(function, given, named)
        if (call := (function, *given)) not in self._known:
            self._known[call] = self._context.resolve_function_type(function, given, named)
        return self._known[call]


class KernelCompiler(Compiler):
    _pipelines: ClassVar[list[Any]] = []

    def define_pipelines(self) -> Any:
        self.state.typingctx = _Typing(self.state.typingctx)
        if not self._pipelines:
            (pipeline,) = super().define_pipelines()
            pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _NEEDLESS]
            self._pipelines.append(pipeline)
        return self._pipelines


class _LibraryForLinking(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        engine = self._codegen._engine
        for slot in self._final_module.global_variables:
            if slot.linkage == Linkage.common and not engine.is_symbol_defined(slot.name):
                engine.add_global_mapping(slot, ctypes.addressof(_ENVIRONMENT))


class _CompilerForLinking(KernelCompiler):
    def define_pipelines(self) -> Any:
        state = self.state
        state.func_id.func_qualname += f".{_THIS_PROCESS}"
        state.library = _LibraryForLinking(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().define_pipelines()


def inner_function(function: Callable[..., Any], **options: Any) -> Any:
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(**options, pipeline_class=_CompilerForLinking)(function)
    template_for = dispatcher.get_call_template
    # Each constant that it is called with would be a type of its own, and so another copy to compile.
    dispatcher.get_call_template = lambda given, named: template_for(
        tuple(map(types.unliteral, given)), named
    )
    return dispatcher
