"""Functions that only kernels call are optimised, and made machine code, within those kernels alone.

numba would also do both to each by itself, for nothing. What is overridden here only saves time: a version of
numba that names it otherwise compiles as usual.
"""

import os
from collections.abc import Callable
from typing import Any

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_THIS_PROCESS = os.urandom(4).hex()
"""In each symbol's name. numba only numbers them, so a kernel could be linked to a namesake in cached code,
which may have been compiled for another CPU and pass its vectors otherwise."""


class _LibraryForLinking(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        # The engine needs only the variables in which numba will put each function's environment.
        slots = (slot for slot in self._final_module.global_variables if slot.linkage == Linkage.common)
        self._codegen._add_module(parse_assembly("\n".join(map(str, slots))))


class _CompilerForLinking(Compiler):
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
