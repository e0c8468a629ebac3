"""`finalize-memref-to-llvm`: allocations, globals, loads and stores. The views are in views.py."""

from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.builtin import StringAttr, SymbolRefAttr, TensorType, UnitAttr, i8, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.llvm.attributes import LinkageAttr
from mlirnb.dialects.llvm.layout import alignment_of
from mlirnb.dialects.llvm.types import POINTER
from mlirnb.ir.elements import with_dynamic
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import (
    Typed,
    element_of,
    has_identity_layout,
    shape_of,
)
from mlirnb.passes.llvm import atomics, views
from mlirnb.passes.llvm.arithmetic import retyped
from mlirnb.passes.llvm.building import LLVMBuilder, Number, create
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.passes.llvm.descriptors import (
    Descriptor,
    address_in,
    contiguous_strides,
    is_contiguous,
    packed,
    strided_layout,
)
from mlirnb.passes.llvm.runtime import Runtime
from mlirnb.passes.llvm.types import array_of, llvm_type, pointer_into
from mlirnb.rewrite import NoMatch, pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter
from mlirnb.rewrite.rewriter import module_around

PUBLIC = StringAttr("public")
MALLOC_ALIGNMENT = 16
NEVER_ALLOCATED = 0xDEADBEEF
"""What a global's descriptor has in place of malloc's pointer. Callers compare with it before they free a result."""


def _require_allocatable(buffer: Typed) -> None:
    llvm_type(buffer)
    offset, strides = strided_layout(buffer)
    if any(number is not None and number < 0 for number in (offset, *strides)):
        raise NoMatch("a negative offset or stride would reach before the start of the allocation")


def _laid_out(b: LLVMBuilder, buffer: Typed, dynamic: list[SSAValue]) -> tuple[Number, list[Number]]:
    """For a new buffer: how many elements it needs room for, and its offset, sizes and strides."""
    sizes: list[Number] = with_dynamic(shape_of(buffer), dynamic)
    if has_identity_layout(buffer):
        strides = contiguous_strides(b, sizes)
        return b.product([*strides[:1], *sizes[:1]]), [0, *sizes, *strides]
    layout = strided_layout(buffer)
    span = b.sum([1, *(b.product([size, step]) for size, step in zip(sizes, layout.strides) if step)])
    strides = []
    for size, stride in reversed(list(zip(sizes, layout.strides))):  # A dynamic stride is ours to choose.
        strides.insert(0, span if stride is None else stride)
        span = b.product([span, size]) if stride is None else span
    return b.sum([span, layout.offset or 0]), [layout.offset or 0, *sizes, *strides]


def _alignment(op: Any) -> dict[str, Attribute]:
    return {"alignment": op.properties["alignment"]} if "alignment" in op.properties else {}


@pattern
def lower_alloc(op: memref.AllocOp, rewriter: ConversionRewriter) -> None:
    """Call `malloc`, and describe what it gave. For a stricter alignment than its own, ask for more and skip some.

    That is why a descriptor has two pointers: one for `free`, and one for the elements.
    """
    _require_allocatable(op.memref)
    b, element = LLVMBuilder(op, rewriter), llvm_type(element_of(op.memref))
    runtime = Runtime(b, "malloc")
    count, numbers = _laid_out(b, op.memref, list(map(b.converted, op.dynamic_sizes)))
    alignment = max(alignment_of(element), op.alignment.value.data if op.alignment else 1)
    spare = alignment if alignment > MALLOC_ALIGNMENT else 0
    (allocated,) = runtime.call("malloc", b.value(b.sum([b.size_in_bytes(element, count), spare])))
    allocated.name_hint, aligned = "allocated", allocated
    if spare:
        skipped = b.emit("and", b.emit("sub", 0, b.emit("ptrtoint", allocated, to=i64)), alignment - 1)
        aligned = b.advanced(allocated, i8, skipped)
        aligned.name_hint = "aligned"
    pointers = [b.cast("addrspacecast", x, pointer_into(op.memref)) for x in (allocated, aligned)]
    b.finish(packed(b, op.memref, [*pointers, *numbers]))


@pattern
def lower_alloca(op: memref.AllocaOp, rewriter: ConversionRewriter) -> None:
    """Room on the stack, until the function returns."""
    _require_allocatable(op.memref)
    b, element = LLVMBuilder(op, rewriter), llvm_type(element_of(op.memref))
    count, numbers = _laid_out(b, op.memref, list(map(b.converted, op.dynamic_sizes)))
    start = b.emit("alloca", count, to=pointer_into(op.memref), elem_type=element, **_alignment(op))
    b.finish(packed(b, op.memref, [start, start, *numbers]))


@pattern
def lower_dealloc(op: memref.DeallocOp, rewriter: ConversionRewriter) -> None:
    """Hand `free` the pointer that `malloc` gave."""
    b = LLVMBuilder(op, rewriter)
    runtime = Runtime(b, "free")
    runtime.call("free", b.cast("addrspacecast", Descriptor(b, op.memref).allocated(), POINTER))
    b.finish()


def _initializer(op: Any, type_: Attribute) -> tuple[dict[str, Attribute], Region]:
    """A global has a value, or a region that computes one, or neither if another file defines it."""
    value, element = op.properties.get("initial_value"), llvm_type(element_of(op.type))
    if value is None:
        return {}, Region()
    if isinstance(value, UnitAttr) or 0 in shape_of(op.type):
        zeros = create("mlir.zero", [], [type_], {})
        return {}, Region(Block([zeros, create("return", zeros.results, [], {})]))
    elements: Any = retyped(value, TensorType(element, shape_of(op.type)))
    return {"value": elements if shape_of(op.type) else next(iter(elements.iter_attrs()))}, Region()


@pattern
def lower_global(op: memref.GlobalOp, rewriter: ConversionRewriter) -> None:
    """The elements become a global array. Each op that gets the memref takes its address, and describes that."""
    llvm_type(op.type)
    if not has_identity_layout(op.type):
        raise NoMatch(f"its elements would lie one after another, which {op.type} does not say")
    b, sizes = LLVMBuilder(op, rewriter), shape_of(op.type)
    type_, pointer = array_of(llvm_type(element_of(op.type)), *sizes), pointer_into(op.type)
    properties, body = _initializer(op, type_)
    properties |= {name: op.properties[name] for name in ("sym_name", "constant") if name in op.properties}
    is_own = op.properties.get("sym_visibility", PUBLIC) != PUBLIC and "initial_value" in op.properties
    properties |= {"global_type": type_, "linkage": LinkageAttr("private" if is_own else "external")}
    for user in rewriter.symbol_users(op.sym_name.data):
        if isinstance(user, memref.GetGlobalOp) and module_around(user) is module_around(op):
            b.move_to(InsertPoint.before(user), user)
            start = b.emit("mlir.addressof", to=POINTER, global_name=SymbolRefAttr(op.sym_name))
            pointers = (
                b.emit("inttoptr", NEVER_ALLOCATED, to=pointer),
                b.cast("addrspacecast", start, pointer),
            )
            b.finish(packed(b, op.type, [*pointers, 0, *sizes, *contiguous_strides(b, sizes)]))
    rewriter.replace(op, create("mlir.global", [], [], properties | _alignment(op), regions=[body]))


@pattern
def lower_load(op: memref.LoadOp, rewriter: ConversionRewriter) -> None:
    """The element is `offset + i * stride + …` elements past the aligned pointer. Nothing checks the bounds."""
    b = LLVMBuilder(op, rewriter)
    b.finish(b.emit("load", address_in(b), to=llvm_type(op.res), **_alignment(op)))


@pattern
def lower_store(op: memref.StoreOp, rewriter: ConversionRewriter) -> None:
    """Compute the element's address from the descriptor, as for a load, and store there."""
    b = LLVMBuilder(op, rewriter)
    b.perform("store", b.converted(op.value), address_in(b), **_alignment(op))
    b.finish()


@pattern
def copy_by_memmove(op: memref.CopyOp, rewriter: ConversionRewriter) -> None:
    """Neither buffer has gaps, so this copies one run of bytes. Unlike `memcpy`, `memmove` lets them overlap."""
    b = LLVMBuilder(op, rewriter)
    for buffer in op.operands:
        if not is_contiguous(buffer):
            raise NoMatch(f"{name_of(buffer)} may have gaps")
    source, target = (Descriptor(b, buffer) for buffer in op.operands)
    b.copy_bytes(
        target.address(), source.address(), b.size_in_bytes(source.element, b.product(source.sizes()))
    )
    b.finish()


@pattern
def copy_by_call(op: memref.CopyOp, rewriter: ConversionRewriter) -> None:
    """MLIR's runner library has a function that follows any strides. It takes the addresses of unranked memrefs."""
    b = LLVMBuilder(op, rewriter)
    if all(map(is_contiguous, op.operands)):
        raise NoMatch("neither buffer has gaps")
    runtime, (source, target) = Runtime(b, "memrefCopy"), (Descriptor(b, x) for x in op.operands)
    stack = b.emit("intr.stacksave", to=POINTER)
    buffers = [b.on_stack(descriptor.unranked()) for descriptor in (source, target)]
    runtime.call("memrefCopy", b.size_in_bytes(source.element, 1), *buffers)
    b.perform("intr.stackrestore", stack)
    b.finish()


@pattern(on=["memref.prefetch"])
def drop_prefetch(op: Operation, rewriter: ConversionRewriter) -> None:
    """It is only a hint, and changes no value."""
    rewriter.erase(op)


@register
class FinalizeMemrefToLLVM(LLVMConversion):
    """Turns each memref into a descriptor, and each access into arithmetic on a pointer. Buffers come from `malloc`."""

    name, dialect = "finalize-memref-to-llvm", "memref"
    lowerings = (
        lower_alloc,
        lower_alloca,
        lower_dealloc,
        lower_global,
        lower_load,
        lower_store,
        atomics.lower_atomic_update,
        copy_by_memmove,
        copy_by_call,
        drop_prefetch,
        *views.PATTERNS,
    )
