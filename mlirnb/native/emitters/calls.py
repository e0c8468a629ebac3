"""Calls in kernels. A function with a body is written in place of its call."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.analysis.block_loops import nodes_of
from mlirnb.dialects.common.functions import (
    FUNCTIONS,
    callee_of,
    is_definition,
    name_of_symbol,
    type_of_function,
)
from mlirnb.dialects.libm import Function, declared_function
from mlirnb.dialects.llvm.calls import arguments_of
from mlirnb.ir.types import is_memref
from mlirnb.native.emitters.branches import BlockWriter
from mlirnb.native.emitters.llvm.memory import LIBC
from mlirnb.native.held import Held, held, hold
from mlirnb.native.limits import NotNative
from mlirnb.native.options import KernelOptions
from mlirnb.native.writer import Writer, emits
from mlirnb.reference import libm


def libm_function(op: Operation, options: KernelOptions) -> Function | None:
    """The C function that `op` calls, unless the user supplied one of that name."""
    callee = callee_of(op, options.symbols)
    return declared_function(callee) if callee and name_of_symbol(callee) not in options.supplied else None


def _call_libm(w: Writer, op: Operation, function: Function) -> None:
    arguments = ", ".join(map(w.text, _arguments(op)))
    if libm.c_function(function) is None:
        return w.define(op.results[0], f"{libm.stand_in(function).removeprefix('math.')}({arguments})")
    return w.define(op.results[0], f'libm("{function.name}", {arguments})')


def _arguments(op: Operation) -> Sequence[SSAValue]:
    return arguments_of(op) if op.name == "llvm.call" else op.operands


@emits("func.call", "llvm.call")
def call(w: Writer, op: Operation) -> None:
    if function := libm_function(op, w.options):
        return _call_libm(w, op, function)
    if (callee := callee_of(op, w.options.symbols)) is None:
        raise NotNative("a function is called through a pointer")
    name = name_of_symbol(callee)
    if not is_definition(callee):
        if name in w.options.supplied or not (emitter := LIBC.get((name, str(type_of_function(callee))))):
            raise NotNative(f"@{name} is called from Python")
        return emitter(w, op)
    if callee in w.callers or callee.is_ancestor(w.ops[0]):
        raise NotNative(f"@{name} is recursive")
    w.callers.append(callee)
    first_check, first_allocation = len(w.checks), len(w.allocations)
    write_region(w, callee.regions[0], op.results, _arguments(op))
    w.checks[first_check:] = [replace(check, calls=(*check.calls, op)) for check in w.checks[first_check:]]
    for allocation in w.allocations[first_allocation:]:
        allocation.is_freed |= allocation.made_by.name == "llvm.alloca"
    w.callers.pop()
    return None


@emits(*FUNCTIONS)
def whole_function(w: Writer, op: Operation) -> None:
    write_region(w, op.regions[0], w.outputs)


@emits("scf.execute_region", "memref.alloca_scope")
def execute_region(w: Writer, op: Operation) -> None:
    write_region(w, op.regions[0], op.results)


def write_region(
    w: Writer, region: Region, results: Sequence[SSAValue], arguments: Sequence[SSAValue] = ()
) -> None:
    """The region runs once, so what is known of its arguments and its results passes in and out."""
    if any(map(is_memref, results)):
        raise NotNative("a buffer is chosen or carried inside a loop")
    with w.scope():
        given = _write_body(w, region, [held(w, value) for value in arguments], results)
    for result, thing in zip(results, given):
        hold(w, result, thing)


def _write_body(
    w: Writer, region: Region, arguments: Sequence[Held], results: Sequence[SSAValue]
) -> Sequence[Held]:
    if len(region.blocks) == 1:
        for argument, thing in zip(region.block.args, arguments):
            hold(w, argument, thing)
        return [held(w, value) for value in w.write_block(region.block)]
    end = Block(arg_types=[result.type for result in results])
    blocks = BlockWriter(w, nodes_of(region), end)
    blocks.write(arguments)
    if end not in blocks.arguments:
        raise NotNative("a function or a region never ends")
    return blocks.arguments[end]
