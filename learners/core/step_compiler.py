"""Compiles a step only as far as its callers need. It uses Numba's private names, hence the bound on its version.

Numba would optimise each step and turn it into machine code, and do so again in every step that calls it. Only a
kernel is ever run, so once is enough.
"""

from typing import Any

from numba.core import codegen, compiler


class StepCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        super().__init__(typing, target, _OnlyForLinking(target.codegen(), "step"), *others)


class _OnlyForLinking(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy, which callers get
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM makes no machine code
        super()._finalize_final_module()
