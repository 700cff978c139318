"""Make numba treat a loop and its helpers as one program.

Left alone, it makes machine code of each helper, only to inline the helper and start again. Here a
helper goes no further than LLVM's bitcode, which can be kept on disk for the next loop.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba.core import caching, codegen, compiler, compiler_machinery, types

CACHE_ERRORS = (OSError, EOFError, UnpicklingError)

# Where to keep one variant of a function, if at all. The name is a hexadecimal hash.
HelperFile = Callable[[FunctionType, str], Path | None]
helper_file: ContextVar[HelperFile] = ContextVar("helper_file", default=lambda *_: None)

_caching: Any = caching
_codegen: Any = codegen
_compiler: Any = compiler
_machinery: Any = compiler_machinery
# Other types, such as a verb's own functions and enums, are not identified by how they print.
_PLAIN_TYPES = (types.Record, types.Number, types.Boolean)

# A processor stalls on reading two fields as one when they were just written apart.
llvm.set_option("", "-combiner-store-merging=false")


class _Passes(_machinery.PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, step: Any, state: Any) -> None:  # noqa: N802
        """Without numba's logging and checking of itself, which take a tenth of the time."""
        step.analysis = self._analysis
        step.run_pass(state)


class _Compiler(_compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[_Passes]:
        [usual], lean = super().define_pipelines(), _Passes("nopython")
        lean.passes = usual.passes
        lean.finalize()
        return [lean]


class _HelperLibrary(_codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The loop does this, once the helper is inlined."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def load(self, bitcode: bytes) -> None:
        self._final_module, self._finalized = llvm.parse_bitcode(bitcode), True


class HelperCompiler(_Compiler):
    def compile_extra(self, function: FunctionType) -> Any:
        state = self.state
        state.library = _HelperLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        is_plain = all(isinstance(argument, _PLAIN_TYPES) for argument in state.args)
        # Some options, such as fastmath, are inherited from the caller.
        variant = " ".join((*map(str, state.args), state.flags.get_mangle_string()))
        self._file = helper_file.get()(function, variant) if is_plain else None
        result = super().compile_extra(function)
        # Numba files a function under its entry point. Any built-in function of its own will do.
        stand_in = [None].clear
        state.targetctx.insert_user_function(stand_in, result.fndesc, [result.library])
        return result._replace(entry_point=stand_in)

    def _compile_bytecode(self) -> Any:
        if self._file is None:
            return super()._compile_bytecode()
        folder, name, library = self._file.parent, self._file.name, self.state.library
        file = _caching.IndexDataCacheFile(str(folder), name, source_stamp=None)
        with suppress(*CACHE_ERRORS):
            if kept := file.load(name):
                fndesc, signature, bitcode = kept
                library.load(bitcode)
                return _compiler.compile_result(
                    fndesc=fndesc, signature=signature, library=library, objectmode=False
                )
        # Code is linked by name, and the number that numba puts in one is unique to a process only.
        self.state.func_id.unique_id = int(name, 16)
        result = super()._compile_bytecode()
        result.fndesc.typemap = result.fndesc.calltypes = None  # These cannot be pickled.
        with suppress(*CACHE_ERRORS):
            folder.mkdir(parents=True, exist_ok=True)
            *_, bitcode = library.serialize_using_bitcode()
            file.save(name, (result.fndesc, result.signature, bitcode))
        return result


class LoopCompiler(_Compiler):
    def compile_extra(self, function: FunctionType) -> Any:
        # The loop's records never overlap, so a write to one spoils nothing read from another.
        self.state.flags.noalias = True
        result = super().compile_extra(function)
        # A helper that prints needs the environment that numba sets up with its machine code.
        for environment in result._find_referenced_environments():
            result.codegen.set_env(environment.env_name, environment)
        return result
