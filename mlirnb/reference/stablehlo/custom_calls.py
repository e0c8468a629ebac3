"""`custom_call @name` runs the library's function of that name. Those that JAX's exports need are built in."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.dialects.stablehlo.classes import Window
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import is_static, is_tensor, rank_of
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.semantics import Running, Undefined, expect, semantics, storage
from mlirnb.reference.stablehlo.reductions import reduced_windows
from mlirnb.reference.stablehlo.regions import Computation
from mlirnb.reference.stablehlo.sorting import greatest
from mlirnb.reference.stablehlo.values import listed


def _require_form(op: HloOp, fits: bool, form: str) -> None:
    """The verifier knows nothing of what a target takes."""
    expect(fits, f"@{op.setting('call_target_name')} must {form}")


def _is_integer(operand: Any) -> bool:
    return isinstance(operand, np.ndarray) and operand.ndim == 0 and holds_integers(operand)


def _shape_assertion(frame: Frame, op: HloOp, *operands: Array) -> list[Array]:
    """Its message names the operands after the condition as `{0}`, `{1}` and so on."""
    fits = bool(operands) and not op.results and all(map(_is_integer, operands))
    _require_form(op, fits, "take a condition and sizes of rank 0, and give nothing")
    holds, *sizes = operands
    frame.branches_on(holds)
    if holds:
        return []
    message = getattr(op.attributes.get("error_message"), "data", "a shape assertion failed")
    fields = {f"{{{position}}}": str(size) for position, size in enumerate(sizes)}
    raise Undefined(re.sub(r"\{\d+\}", lambda field: fields.get(field[0], field[0]), str(message)))


def _sharding(frame: Frame, op: HloOp, *operands: Array) -> list[Array]:
    _require_form(op, op.operand_types == op.result_types, "give what it takes")
    return list(operands)


def _dynamic_top_k(frame: Frame, op: HloOp, *operands: Array) -> list[Array]:
    fits = len(operands) == len(op.results) == 2 and np.ndim(operands[0]) > 0 and _is_integer(operands[1])
    _require_form(op, fits, "take a tensor and a count, and give values and indices")
    return _of_result_types(op, greatest(operands[0], int(operands[1])))


def _is_reducer(function: Any, initial: tuple[Attribute, ...]) -> bool:
    has_body = isinstance(function, func.FuncOp) and not function.is_declaration
    takes_elements = all(is_tensor(type_) and is_static(type_) and not rank_of(type_) for type_ in initial)
    return (
        has_body
        and takes_elements
        and function.function_type == FunctionType.from_lists(initial * 2, initial)
    )


def _dynamic_reduce_window(frame: Frame, op: HloOp, *operands: Array) -> Running[list[Array]]:
    count, called = len(op.results), getattr(op.properties.get("called_computations"), "data", ())
    reducer: Any = frame.interpreter.symbols.look_up(op, called[0]) if len(called) == 1 else None
    fits = count > 0 and len(operands) == 2 * count + 5 and all(map(is_tensor, op.operands))
    fits = fits and all(map(holds_integers, operands[-5:]))
    fits = fits and _is_reducer(reducer, tuple(op.operand_types[count : 2 * count]))
    _require_form(op, fits, "take inputs, initial values and five settings of a window, and name its reducer")
    *settings, padding = operands[2 * count :]
    names, rank = ("window dimensions", "strides", "base dilations", "window dilations"), operands[0].ndim
    sizes, strides, *dilations = numbers = [tuple(listed(x, rank, name)) for x, name in zip(settings, names)]
    for entries, name in zip(numbers, names):
        expect(min(entries, default=1) > 0, f"its {name} {list(entries)} must be positive")
    expect(padding.shape == (rank, 2), f"its padding must have the shape ({rank}, 2)")
    window = Window(strides, tuple(map(tuple, padding.tolist())), dilations[0], dilations[1], ())
    frame.interpreter.enters(reducer)
    body = Computation(frame.interpreter.new_frame(), reducer.body)
    return _of_result_types(op, (yield from reduced_windows(body, operands[: 2 * count], sizes, window)))


def _of_result_types(op: HloOp, arrays: list[Array]) -> list[Array]:
    for array, result in zip(arrays, op.results):
        expect(
            is_tensor(result) and array.dtype == storage(result), f"it gives {array.dtype}, not {result.type}"
        )
    return arrays


BUILT_IN: dict[str, Callable[..., Any]] = {
    "shape_assertion": _shape_assertion,
    "Sharding": _sharding,
    "stablehlo.dynamic_top_k": _dynamic_top_k,
    "stablehlo.dynamic_reduce_window": _dynamic_reduce_window,
}


@lru_cache(maxsize=1024)
def _declaration(name: str, inputs: tuple[Attribute, ...], outputs: tuple[Attribute, ...]) -> func.FuncOp:
    return func.FuncOp.external(name, inputs, outputs)


def calls_library(op: Any) -> bool:
    """Whether it is a custom call that is not built in."""
    return op.name == "stablehlo.custom_call" and op.setting("call_target_name") not in BUILT_IN


def declaration_for(op: Any) -> func.FuncOp:
    """The function that a custom call stands for a call of. No module holds it."""
    return _declaration(op.setting("call_target_name"), tuple(op.operand_types), tuple(op.result_types))


@semantics("stablehlo.custom_call", in_context=True)
def custom_call(frame: Frame, op: HloOp, *inputs: Array) -> Any:
    name, interpreter = op.setting("call_target_name"), frame.interpreter
    if name in BUILT_IN and name not in getattr(interpreter.library, "supplied", ()):
        return BUILT_IN[name](frame, op, *inputs)
    return list(interpreter.call_declared(declaration_for(op), inputs))
