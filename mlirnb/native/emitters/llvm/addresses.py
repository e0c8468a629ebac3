"""Arithmetic on pointers in kernels. It changes a pointer's offset, and never its allocation."""

from dataclasses import replace

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.llvm.flags import predicate_of
from mlirnb.dialects.llvm.layout import holds_pointers, steps_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, is_vector, with_element
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Address, Allocation
from mlirnb.native.emitters.scalars import comparison
from mlirnb.native.held import held, hold
from mlirnb.native.indices import Index, add, multiply, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.pointers import named, number_of
from mlirnb.native.writer import Writer, emits

ROUNDING = ("llvm.add", "llvm.sub", "llvm.and", "llvm.urem")
MAKE_POINTERS = ("llvm.inttoptr", "llvm.getelementptr")


@emits("llvm.getelementptr")
def element_pointer(w: Writer, op: Operation) -> None:
    (result,), base = op.results, held(w, op.operands[0])
    offset, lanes = base.offset, [base.lanes] if base.lanes else []
    for index, size in steps_of(op):
        if size >= 2**63:
            raise NotNative("the elements of an llvm.getelementptr are too large")
        if isinstance(index, int) or not is_vector(index):
            offset = add(offset, multiply(w.index(index), Index.of(size)))
        else:
            type_ = w.type_name(with_element(index, i64))
            lanes.append(f"muli(extsi({w.text(index)}, {type_}), constant({size}, {type_}))")
    while len(lanes) > 1:
        lanes.append(f"addi({lanes.pop()}, {lanes.pop()})")
    each = w.temporary(name_of(result), lanes[0]) if lanes else ""
    hold(w, result, replace(base, offset=named(w, name_of(result), offset), lanes=each))


def _as_integer(w: Writer, pointer: SSAValue) -> Index:
    address: Address = held(w, pointer)
    if is_vector(pointer):
        raise NotNative("the addresses in a vector of pointers have no native form")
    if address.root is None:
        return address.offset
    if isinstance(address.root, Allocation):
        return add(address.root.address, address.offset)
    return add(w.any_integer(number_of(w, address.root, "address")), address.offset)


def _is_only_rounded(address: SSAValue) -> bool:
    """Whether it serves only to align a pointer. The interpreter must know of an address that is kept."""
    numbers = [address]
    for number in numbers:
        for user in (use.operation for use in number.uses):
            if user.name not in (*ROUNDING, *MAKE_POINTERS) or user.parent is not address.owner.parent:
                return False
            numbers += (x for x in user.results if user.name in ROUNDING and x not in numbers)
    return True


@emits("llvm.ptrtoint")
def pointer_to_integer(w: Writer, op: Operation) -> None:
    (pointer,), (result,) = op.operands, op.results
    if bit_width(result) != 64 or (held(w, pointer).root is not None and not _is_only_rounded(result)):
        raise NotNative("an address is kept as a number")
    number = named(w, name_of(result), _as_integer(w, pointer))
    w.bind(result, number.text, number.form)


@emits("llvm.inttoptr")
def integer_to_pointer(w: Writer, op: Operation) -> None:
    """This is how the result of `malloc` is aligned. What is known of the number tells which allocation it is in."""
    (number,), (result,) = op.operands, op.results
    form = Linear() if is_vector(number) else w.form(number)
    root = next((x for x in w.allocations if x.address.form.terms.items() <= form.terms.items()), None)
    if root is None:
        raise NotNative("a number becomes a pointer")
    hold(w, result, Address(root, named(w, name_of(result), subtract(w.index(number), root.address))))


@emits("llvm.icmp")
def compare(w: Writer, op: Operation) -> None:
    if not holds_pointers(op.operands[0]):
        return comparison(w, op)
    first, second = (_as_integer(w, pointer).text for pointer in op.operands)
    return w.define(op.results[0], f"cmpi_{predicate_of(op)}({first}, {second})")
