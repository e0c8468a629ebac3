"""Calls in kernels. A function with a body is written in place of its call."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.dialects import func
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.analysis.block_loops import nodes_of
from mlirnb.dialects.libm import Function, declared_function
from mlirnb.ir.types import is_memref
from mlirnb.native.emitters.branches import BlockWriter
from mlirnb.native.held import Held, held, hold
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
