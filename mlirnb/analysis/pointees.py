"""What the pointers of the llvm dialect point to. Their types do not say, so this goes by how they are used."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import i8
from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from mlirnb.dialects.common.functions import callee_of, is_definition
from mlirnb.dialects.llvm.layout import holds_pointers, innermost_element, members_of
from mlirnb.dialects.llvm.lowered_types import rank_of_descriptor
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.elements import integers
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import element_of, is_integer, is_memref

Place = tuple[SSAValue, tuple[int, ...]]
"""A value, and the position of a pointer in it. A descriptor's two count as one, as does a memref."""

ON_ADDRESSES = {"llvm.ptrtoint", "llvm.inttoptr", "llvm.add", "llvm.sub", "llvm.and", "llvm.addrspacecast"}


def _paths(type_: Attribute) -> Iterator[tuple[int, ...]]:
    if holds_pointers(type_) or is_memref(type_) or rank_of_descriptor(type_) is not None:
        yield ()
    elif type_.name == "llvm.struct":
        yield from ((at, *path) for at, member in enumerate(members_of(type_)) for path in _paths(member))


def _same(first: Sequence[SSAValue], second: Sequence[SSAValue]) -> Iterator[tuple[Place, Place]]:
    yield from (((a, path), (b, path)) for a, b in zip(first, second) for path in _paths(a.type))


def _member_of(op: Operation, whole: SSAValue, member: SSAValue) -> Iterator[tuple[Place, Place]]:
    position, own = integers(op, "position"), set(_paths(whole.type))
    for path in _paths(member.type):
        yield (member, path), (whole, position + path if position + path in own else position[:-1])


def _address_behind(value: SSAValue, depth: int = 6) -> SSAValue | None:
    """The pointer that an integer was computed from, as when an allocation is aligned."""
    if holds_pointers(value):
        return value
    if not depth or not isinstance(value, OpResult) or value.op.name not in ON_ADDRESSES:
        return None
    return _address_behind(value.op.operands[0], depth - 1)


def _links(op: Any, symbols: Symbols) -> Iterator[tuple[Place, Place]]:
    """Pairs of pointers to elements of one type."""
    if op.successors:
        targets = [argument for block in op.successors for argument in block.args]
        yield from _same(targets, op.operands[len(op.operands) - len(targets) :])
    elif op.name == "llvm.extractvalue":
        yield from _member_of(op, op.operands[0], op.results[0])
    elif op.name == "llvm.insertvalue":
        yield from _same(op.results, op.operands)
        yield from _member_of(op, op.results[0], op.operands[1])
    elif op.name in ("llvm.getelementptr", "llvm.addrspacecast", "builtin.unrealized_conversion_cast"):
        # A null pointer is shared by the sizes of all types.
        if getattr(op.operands[0].owner, "name", "") != "llvm.mlir.zero":
            yield from _same(op.results, op.operands)
    elif op.name == "llvm.select":
        yield from _same([*op.results] * 2, op.operands[1:])
    elif op.name in ("llvm.intr.memcpy", "llvm.intr.memmove"):
        yield from _same(op.operands[:1], op.operands[1:])
    elif op.name == "llvm.inttoptr" and (source := _address_behind(op.operands[0])):
        yield from _same(op.results, [source])
    elif op.name == "llvm.call" and is_definition(callee := callee_of(op, symbols)):
        yield from _same(callee.regions[0].first_block.args, op.operands)
        yield from (pair for last in _returns(callee) for pair in _same(op.results, last.operands))


def _returns(function: Operation) -> list[Operation]:
    return [op for block in function.regions[0].blocks if (op := block.last_op) and op.name == "llvm.return"]


def measured_type(size: SSAValue, depth: int = 5) -> Attribute | None:
    """The T in `malloc(n * sizeof(T) + padding)`, where the size is the address of element n after a null pointer."""
    if not isinstance(size, OpResult) or not depth:
        return None
    if size.op.name == "llvm.getelementptr":
        return innermost_element(size.op.properties["elem_type"])
    return next(filter(None, (measured_type(x, depth - 1) for x in size.op.operands)), None)


def _evidence(op: Any, symbols: Symbols) -> Iterator[tuple[SSAValue, Attribute | None]]:
    """Values, with what they point to."""
    yield from ((x, element_of(element_of(x))) for x in (*op.operands, *op.results) if is_memref(x))
    if op.name in ("llvm.load", "llvm.intr.masked.load", "llvm.intr.masked.gather"):
        yield op.operands[0], op.results[0].type
    elif op.name in ("llvm.store", "llvm.intr.masked.store", "llvm.intr.masked.scatter"):
        yield op.operands[1], op.operands[0].type
    elif op.name == "llvm.alloca" or (op.name == "llvm.getelementptr" and op.properties["elem_type"] != i8):
        yield op.results[0], op.properties["elem_type"]
    elif op.name == "llvm.mlir.addressof":
        yield op.results[0], symbols.look_up(op, op.properties["global_name"]).properties.get("global_type")
    elif op.name == "llvm.call" and op.operands and op.results and holds_pointers(op.results[0]):
        yield op.results[0], measured_type(op.operands[-1]) if is_integer(op.operands[-1]) else None
    elif op.name in ("llvm.intr.memcpy", "llvm.intr.memmove"):
        yield op.operands[0], measured_type(op.operands[2])


class Pointees:
    """Which type of number each pointer of a module points to."""

    def __init__(self, module: Operation) -> None:
        symbols, ops = Symbols(), list(module.walk())
        links = [pair for op in ops for pair in _links(op, symbols)]
        self._places = dict.fromkeys(place for pair in links for place in pair)
        self._classes = DisjointSet(list(self._places))
        for pair in links:
            self._classes.union(*pair)
        self._elements: dict[Place, Attribute] = {}
        for value, type_ in (found for op in ops for found in _evidence(op, symbols)):
            if (
                type_
                and not holds_pointers(element := innermost_element(type_))
                and not is_aggregate(element)
            ):
                self._elements.setdefault(self._class_of((value, ())), element)

    def _class_of(self, place: Place) -> Place:
        return self._classes.find(place) if place in self._places else place

    def of(self, value: SSAValue, path: tuple[int, ...] = ()) -> Attribute | None:
        return self._elements.get(self._class_of((value, path)))

    def of_result(self, function: Operation, path: tuple[int, ...]) -> Attribute | None:
        return next(filter(None, (self.of(op.operands[0], path) for op in _returns(function))), None)

    def assume(self, value: SSAValue, element: Attribute) -> Attribute:
        """What `value` points to, which is `element` if the code does not say."""
        return self._elements.setdefault(self._class_of((value, ())), element)
