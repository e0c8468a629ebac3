"""What a function that is only declared runs as: the user's own, or libm's, BLAS's or the MLIR runner's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, Region

from mlirnb.dialects import linalg
from mlirnb.dialects.func import library_name_of
from mlirnb.dialects.libm import declared_function
from mlirnb.dialects.linalg.library import library_name
from mlirnb.execution.boundary import FunctionParameter
from mlirnb.ir.elements import Array
from mlirnb.ir.reading import adopt
from mlirnb.ir.types import element_of, is_scalar, is_tensor
from mlirnb.reference import libm
from mlirnb.reference.allocation import copied, require_room
from mlirnb.reference.interpreter import External
from mlirnb.reference.memory import writable
from mlirnb.reference.objects import to_python
from mlirnb.reference.printing import RUNNER
from mlirnb.reference.semantics import Undefined, Unsupported, expect, storage
from mlirnb.reference.structured import loop_sizes
from mlirnb.support.errors import ParseError, RunError

Functions = Mapping[str, Callable[..., Any]]


class Library:
    """Calling it with a declaration gives what runs in its place."""

    def __init__(self, supplied: Functions | None = None) -> None:
        self.supplied, self._found = dict(supplied or {}), dict[Operation, External | None]()
        for name, function in self.supplied.items():
            if not callable(function):
                raise RunError(f"the library's entry {name!r} is a {type(function).__name__}, not a function")

    def __call__(self, declaration: func.FuncOp) -> External:
        return self.find(declaration) or _nowhere(library_name_of(declaration))

    def find(self, declaration: func.FuncOp) -> External | None:
        if declaration not in self._found:
            self._found[declaration] = self._search(declaration)
        return self._found[declaration]

    def _search(self, declaration: func.FuncOp) -> External | None:
        name = library_name_of(declaration)
        if name in self.supplied:
            return _supplied(self.supplied[name], declaration)
        if function := declared_function(declaration):
            compute = libm.on_arrays(function)
            return lambda *numbers: [compute(*numbers)]
        if name in RUNNER:
            return _runner(declaration)
        return _named_op(declaration)


def _nowhere(name: str) -> External:
    def refuse(*_: Any) -> Sequence[Any]:
        raise Unsupported(
            f"@{name} is declared, but defined nowhere; supply it with library={{{name!r}: function}}"
        )

    return refuse


def _supplied(function: Callable[..., Any], declaration: func.FuncOp) -> External:
    name, (inputs, outputs) = library_name_of(declaration), declaration.function_type.parameters
    results = [
        FunctionParameter(f"result {position} of @{name}", value)
        for position, value in enumerate(Block(arg_types=outputs.data).args)  # pyright: ignore
    ]

    def call(*arguments: Any) -> Sequence[Any]:
        given = list(map(to_python, arguments, inputs.data))  # pyright: ignore
        try:
            returned = function(*given)
        except Exception as error:
            raise Undefined(
                f"the function supplied for @{name} raised {type(error).__name__}: {error}"
            ) from error
        if not results:
            return []
        values = [returned] if len(results) == 1 else returned
        fits = isinstance(values, tuple | list) and len(values) == len(results)
        expect(fits, f"the function supplied for @{name} must return {len(results)} values")
        return [result.accept_result(value) for result, value in zip(results, values)]

    return call


def _runner(declaration: func.FuncOp) -> External:
    name, type_ = declaration.sym_name.data, declaration.function_type
    signature, function = RUNNER[name]
    declared = tuple(
        " ".join(str(t) if is_scalar(t) else f"{element_of(t)}*" for t in types)
        for types in (type_.inputs, type_.outputs)
    )

    def call(*arguments: Any) -> Sequence[Any]:
        expect(declared == signature, f"MLIR's runner has a function @{name}, but not of the type {type_}")
        # A tensor has no layout to print, so it gets that of a new buffer.
        laid_out = (copied(x) if is_tensor(t) else x for x, t in zip(arguments, type_.inputs))
        returned = function(*laid_out)
        return [np.array(returned, storage(result)) for result in type_.outputs]

    return call


def _as_function(name: str, types: Sequence[Attribute]) -> ModuleOp | None:
    """A module whose one function holds the named op."""
    block = Block(arg_types=types)
    try:
        block.add_ops([linalg.named_op(name, block.args[:-1], block.args[-1:]), func.ReturnOp()])
        return adopt(ModuleOp([func.FuncOp("main", (types, ()), Region(block))]))
    except (ParseError, TypeError, ValueError):
        return None


def _named_op(declaration: func.FuncOp) -> External | None:
    types, symbol = declaration.function_type.inputs.data, declaration.sym_name.data
    name = next((name for name in linalg.NAMED if library_name(name, types) == symbol), None)
    if name is None or declaration.function_type.outputs or (module := _as_function(name, types)) is None:
        return None
    return _NamedOp(module)


class _NamedOp:
    """By BLAS where that applies. Otherwise by loops, which are compiled once they have run for long."""

    def __init__(self, module: ModuleOp) -> None:
        from mlirnb.execution.blas import ROUTINES  # loads SciPy
        from mlirnb.execution.program import Program
        from mlirnb.rewrite.pipeline import apply

        self._structured = linalg.Structured.of(module.body.block.first_op.regions[0].block.first_op)  # pyright: ignore
        is_float = {str(element_of(x)) for x in self._structured.operands} in ({"f32"}, {"f64"})
        self._routine = ROUTINES.get(self._structured.op.name) if is_float else None
        self._checked_shapes: object = None
        self._loops = Program(apply(module, "convert-linalg-to-loops"))

    def __call__(self, *operands: Array) -> Sequence[Any]:
        *inputs, out = arrays = [np.asarray(operand) for operand in operands]
        if (shapes := [x.shape for x in arrays]) != self._checked_shapes:
            if 0 in loop_sizes(self._structured, arrays):
                return ()
            self._checked_shapes = shapes
        # BLAS may take the elements in any order, which matters if one of them is written along the way.
        is_noalias = not any(np.may_share_memory(out, x) for x in inputs) and 0 not in out.strides
        if self._routine and is_noalias:
            require_room([sum(x.size for x in arrays if not x.flags.forc)], out.itemsize)
            if self._by_blas(inputs, writable(out)):
                return ()
        self._loops.run(operands, "main")
        return ()

    def _by_blas(self, inputs: Sequence[Array], out: Array) -> bool:
        """BLAS starts its own sums at +0. So this undoes its work if a sum that started at -0 may have stayed there."""
        bits = out.view(f"i{out.itemsize}")
        minus_zero = np.iinfo(bits.dtype).min
        before = bits.copy() if bits.min() == minus_zero else None
        self._routine(*inputs, out)  # pyright: ignore
        if before is None or not (out[before == minus_zero] == 0).any():
            return True
        bits[...] = before
        return False
