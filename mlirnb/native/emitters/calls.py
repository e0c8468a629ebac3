"""Calls and branches in kernels. A function with a body is written in place of its call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects import cf, func
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.dialects.libm import Function, declared_function
from mlirnb.ir.blocks import reachable_blocks
from mlirnb.ir.elements import to_array
from mlirnb.ir.types import is_memref
from mlirnb.native.emitters.control import chained, endless_loop
from mlirnb.native.limits import NotNative
from mlirnb.native.options import KernelOptions
from mlirnb.native.writer import Writer, emits
from mlirnb.reference import libm


def libm_function(op: Operation, options: KernelOptions) -> Function | None:
    """The C function that `op` calls, unless the user supplied one of that name."""
    if not isinstance(op, func.CallOp) or op.callee.string_value() in options.supplied:
        return None
    return declared_function(options.symbols.look_up(op, op.callee))


def _call_libm(w: Writer, op: func.CallOp, function: Function) -> None:
    arguments = ", ".join(map(w.text, op.operands))
    if libm.c_function(function) is None:
        return w.define(op.results[0], f"{libm.stand_in(function).removeprefix('math.')}({arguments})")
    return w.define(op.results[0], f'libm("{function.name}", {arguments})')


@emits("func.call")
def call(w: Writer, op: func.CallOp) -> None:
    if function := libm_function(op, w.options):
        return _call_libm(w, op, function)
    callee = w.options.symbols.look_up(op, op.callee)
    if callee.is_declaration or callee in w.callers or callee.is_ancestor(w.ops[0]):
        raise NotNative(f"{op.callee} is {'called from Python' if callee.is_declaration else 'recursive'}")
    w.callers.append(callee)
    first_check = len(w.checks)
    write_region(w, callee.body, op.results, op.operands)
    w.checks[first_check:] = [replace(check, calls=(*check.calls, op)) for check in w.checks[first_check:]]
    w.callers.pop()
    return None


@emits("func.func")
def whole_function(w: Writer, op: func.FuncOp) -> None:
    write_region(w, op.body, w.outputs)


@emits("scf.execute_region", "memref.alloca_scope")
def execute_region(w: Writer, op: Operation) -> None:
    write_region(w, op.regions[0], op.results)


def write_region(
    w: Writer, region: Region, results: Sequence[SSAValue], arguments: Sequence[SSAValue] = ()
) -> None:
    """The region runs once, so what is known of its arguments and its results passes in and out."""
    with w.scope():
        for argument, value in zip(region.blocks[0].args, arguments):
            if is_memref(value):
                w.bind_buffer(argument, w.buffer(value))
            else:
                w.define(argument, w.text(value), w.facts.of(value))
        if len(region.blocks) == 1:
            given = [(w.text(value), w.facts.of(value)) for value in w.write_block(region.block)]
        else:
            names = list(map(w.new_name, results))
            _write_blocks(w, region, names)
            given = [(name, None) for name in names]
    for result, (text, form) in zip(results, given):
        w.define(result, text, form)


def _write_blocks(w: Writer, region: Region, names: Sequence[str]) -> None:
    """Python has no goto, so a variable says which block is next. LLVM turns that back into branches."""
    numbers = {block: number for number, block in enumerate(reachable_blocks(region))}
    arguments = {block: list(map(w.variable, block.args)) for block in list(numbers)[1:]}
    current = w.temporary("block", "0")

    def jump(block: Block, values: Sequence[SSAValue]) -> None:
        w.assign(arguments[block], values)
        w.code.add(f"{current} = {numbers[block]}")

    with endless_loop(w):
        for block, number in numbers.items():
            with w.code.block(f"if {current} == {number}"):
                values, last = w.write_block(block), block.last_op
                if last is None or not last.successors:
                    w.assign(names, values)
                    w.code.add("break")
                    continue
                for header, target, passed in _targets(w, last):
                    with w.code.block(header):
                        jump(target, passed)


def _targets(w: Writer, op: Operation) -> list[tuple[str, Block, Sequence[SSAValue]]]:
    if isinstance(op, cf.BranchOp):
        return [("if True", op.successor, op.arguments)]
    if isinstance(op, cf.ConditionalBranchOp):
        return [
            (f"if {w.text(op.cond)}", op.then_block, op.then_arguments),
            ("else", op.else_block, op.else_arguments),
        ]
    if isinstance(op, cf.SwitchOp):
        numbers: Any = to_array(op.case_values) if op.case_blocks else ()
        flag, type_ = w.text(op.flag), w.type_name(op.flag)
        headers = chained([f"cmpi_eq({flag}, constant({int(number)}, {type_}))" for number in numbers])
        return list(
            zip(headers, (*op.case_blocks, op.default_block), (*op.case_operand, op.default_operands))
        )
    raise NotNative(f"{op.name} has no native form")
