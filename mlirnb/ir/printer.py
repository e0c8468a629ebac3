"""Prints IR as text that MLIR reads, one op at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from typing import Any

from xdsl.dialects.builtin import (
    AffineMapAttr,
    AffineSetAttr,
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntegerAttr,
    ModuleOp,
    NoneAttr,
    UnknownLoc,
    f64,
    i64,
)
from xdsl.ir import Attribute, Block, BlockArgument, OpaqueSyntaxAttribute, Operation, SSAValue, TypeAttribute
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from mlirnb.ir.affine_syntax import show_map, show_set
from mlirnb.ir.amendments import AmendedPrinter
from mlirnb.ir.attribute_syntax import WRITERS
from mlirnb.ir.elements import Blob, Sparse
from mlirnb.ir.floats import float_text
from mlirnb.ir.labels import name_of
from mlirnb.ir.literals import print_dense, print_sparse
from mlirnb.ir.location_aliases import LocationAliases
from mlirnb.ir.locations import describe
from mlirnb.ir.names import block_name
from mlirnb.ir.syntax import custom_writer, write_generic
from mlirnb.ir.types import MEMREFS, is_unranked, shape_of, show_shape
from mlirnb.ir.unknown import with_sigil
from mlirnb.ir.user_code import fault_in_user_code, is_plain_enum, is_users, lacks_parse
from mlirnb.support.errors import Error

INDENT = "  "


@dataclass(frozen=True)
class Gap:
    """Where the ops of one block go in the text of the op that holds it."""

    depth: int
    shows_terminator: bool

    def shows(self, op: Operation) -> bool:
        return self.shows_terminator or not op.has_trait(IsTerminator, value_if_unregistered=False)


@dataclass
class Outline:
    """An op's own lines: those before each of its printed blocks, then those after the last."""

    parts: list[list[str]] = field(default_factory=list)
    gaps: dict[Block, Gap] = field(default_factory=dict)


def _writer(op: Operation) -> Callable[[Operation, Printer], None] | None:
    # What an op prints for itself could not be read back without a `parse`.
    return custom_writer(op) or (write_generic if lacks_parse(type(op)) else None)


class OutlinePrinter(AmendedPrinter):
    """Prints an op without the ops inside it, so that one change costs one op's printing."""

    def __init__(self, *, elide: bool, generic: bool = False) -> None:
        self._text = StringIO()
        super().__init__(self._text, print_generic_format=generic)
        self.blobs: dict[str, Blob] = {}
        self._elide = elide
        self._outline = Outline()
        self._type_texts: dict[int, tuple[Attribute, str]] = {}

    def outline(self, op: Operation, depth: int) -> Outline:
        self._outline = Outline()
        self.indentation = depth
        self._text.write(INDENT * depth)
        try:
            self.print_op(op)
        except Exception as error:
            if fault := fault_in_user_code(error, "print"):
                raise Error(f"{describe(op)} cannot be printed: {fault}") from error
            raise
        self._end_part()
        return self._outline

    def print_op(self, op: Operation) -> None:
        write = None if self.print_generic_format else _writer(op)
        if write is None:
            super().print_op(op)
            return
        if op.results:
            self.print_list(op.results, self.print_ssa_value)
            self.print_string(" = ")
        write(op, self)

    def text(self) -> str:
        """What was printed apart from any op."""
        return self._text.getvalue()

    def _end_part(self) -> None:
        self._outline.parts.append(
            [line.rstrip() for line in self._text.getvalue().split("\n") if line.strip()]
        )
        self._text.seek(0)
        self._text.truncate()

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        self._text.write(text.replace("\n", "\n" + INDENT * self.indentation) if "\n" in text else text)

    def print_block(
        self, block: Block, print_block_args: bool = True, print_block_terminator: bool = True
    ) -> None:
        if print_block_args:
            self.print_string("\n")
            self.print_block_name(block)
            if block.args:
                with self.in_parens():
                    self.print_list(block.args, self.print_block_argument)
            self.print_string(":")
        self._end_part()
        self._outline.gaps[block] = Gap(self.indentation + 1, print_block_terminator)

    def print_block_name(self, block: Block) -> str:
        self.print_string(f"^{block_name(block)}")
        return block_name(block)

    def print_ssa_value(self, value: SSAValue) -> str:
        name = name_of(value)
        self._text.write(name)
        return name.removeprefix("%")

    def print_attribute(self, attribute: Attribute) -> None:
        if known := self._type_texts.get(id(attribute)):
            self._text.write(known[1])
        elif isinstance(attribute, TypeAttribute):
            # Most of a listing is the same few type objects, over and over.
            start = self._text.tell()
            self._print_by_class(attribute)
            self._text.seek(start)
            self._type_texts[id(attribute)] = (attribute, self._text.read())
        elif isinstance(attribute, (DenseIntOrFPElementsAttr, DenseResourceAttr)):
            self.print_elements(attribute)
            self.print_string(" : ")
            self.print_attribute(attribute.type)
        elif isinstance(attribute, AffineMapAttr):
            self._text.write(f"affine_map<{show_map(attribute.data)}>")
        elif isinstance(attribute, AffineSetAttr):
            self._text.write(f"affine_set<{show_set(attribute.data)}>")
        elif isinstance(attribute, ArrayAttr):
            with self.in_square_brackets():
                self.print_list(attribute, self._print_briefly)
        else:
            self._print_by_class(attribute)

    def _print_by_class(self, attribute: Any) -> None:
        if write := WRITERS.get(type(attribute)):
            self._text.write(write(attribute))
        elif type(attribute) in MEMREFS:
            self._print_memref(attribute)
        elif is_plain_enum(type(attribute)) and not isinstance(attribute, OpaqueSyntaxAttribute):
            # xDSL would run the name and the case together.
            self.print_string(with_sigil(attribute.name, isinstance(attribute, TypeAttribute)))
            with self.in_angle_brackets():
                attribute.print_parameter(self)
        else:
            super().print_attribute(attribute)

    def _print_briefly(self, entry: Attribute) -> None:
        """In a list, and as a memory space, an i64 or an f64 goes without its type."""
        if isinstance(entry, IntegerAttr) and entry.type == i64:
            self.print_int(entry.value.data)
        elif isinstance(entry, FloatAttr) and entry.type == f64 and "." in float_text(entry.value.data, f64):
            self.print_float(entry.value.data, f64)
        else:
            self.print_attribute(entry)

    def _print_memref(self, memref: Any) -> None:
        sizes = (
            "*x" if is_unranked(memref) else f"{show_shape(shape_of(memref))}x" if shape_of(memref) else ""
        )
        with self.delimited(f"memref<{sizes}", ">"):
            parts = (memref.element_type, getattr(memref, "layout", NoneAttr()), memref.memory_space)
            self.print_list((part for part in parts if not isinstance(part, NoneAttr)), self._print_briefly)

    def print_float(self, value: float, type: Any) -> None:
        self._text.write(float_text(value, type))

    def print_attr_dict(self, attr_dict: Mapping[str, Attribute]) -> None:
        super().print_attr_dict({name: attr_dict[name] for name in sorted(attr_dict)})

    def print_successors(self, successors: Sequence[Block]) -> None:
        if successors:
            with self.in_square_brackets():
                self.print_list(successors, self.print_block_name)

    def print_elements(self, attribute: Any) -> None:
        """A constant's data, without its type."""
        if isinstance(attribute, DenseIntOrFPElementsAttr):
            return print_dense(attribute, self, elide=self._elide)
        handle = attribute.resource_handle.data
        if isinstance(handle, Sparse):
            return print_sparse(handle, self, elide=self._elide)
        if isinstance(handle, Blob) and handle.data is not None:
            self.blobs[handle] = handle
        with self.delimited("dense_resource<", ">"):
            return self.print_identifier_or_string_literal(handle)


class LocatingPrinter(OutlinePrinter):
    """Prints each op with its location, and each argument that has one."""

    def __init__(self, *, elide: bool = False, generic: bool = False) -> None:
        super().__init__(elide=elide, generic=generic)
        self.aliases = LocationAliases(attribute_text)
        self._after_attributes = ""
        """In a function's signature, an argument's attributes come before its location."""

    def print_op(self, op: Operation) -> None:
        super().print_op(op)
        self.print_string(f" {self.aliases.reference(op.location)}")

    def print_block_argument(self, arg: BlockArgument, print_type: bool = True) -> None:
        super().print_block_argument(arg, print_type)
        holder = arg.block.parent_op()
        # The syntax of a user's op may have no place for one.
        if holder and print_type and not isinstance(arg.location, UnknownLoc) and not is_users(type(holder)):
            text = f" {self.aliases.reference(arg.location)}"
            if "function_type" in holder.properties and arg.block.prev_block is None:
                self._after_attributes = text
            else:
                self.print_string(text)

    def print_op_attributes(self, *args: Any, **options: Any) -> Any:
        printed = super().print_op_attributes(*args, **options)
        self.print_string(self._after_attributes)
        self._after_attributes = ""
        return printed


def _lines(printer: OutlinePrinter, op: Operation, depth: int) -> Iterator[tuple[str, Operation]]:
    outline = printer.outline(op, depth)
    for part, (block, gap) in zip(outline.parts, outline.gaps.items()):
        yield from ((line, op) for line in part)
        for inner in filter(gap.shows, block.ops):
            yield from _lines(printer, inner, gap.depth)
    yield from ((line, op) for line in outline.parts[-1])


def attribute_text(attribute: Attribute) -> str:
    printer = OutlinePrinter(elide=False)
    printer.print_attribute(attribute)
    return printer.text()


def excerpt(op: Operation) -> str:
    """The text of any one op, with large constants elided."""
    return "\n".join(line for line, _ in _lines(OutlinePrinter(elide=True), op, 0))


def printed_by(printer: OutlinePrinter, module: ModuleOp) -> str:
    lines = [line for line, _ in _lines(printer, module, 0)]
    aliases = printer.aliases.definitions() if isinstance(printer, LocatingPrinter) else []
    return _with_resources(lines + aliases, printer)


def print_module(module: ModuleOp) -> str:
    return printed_by(OutlinePrinter(elide=False), module)


def print_with_locations(module: ModuleOp) -> str:
    return printed_by(LocatingPrinter(), module)


def generic_text(module: ModuleOp) -> tuple[str, Sequence[Operation]]:
    """In the form that changes least between versions of MLIR, and the op that each line belongs to."""
    printer = OutlinePrinter(elide=False, generic=True)
    lines, ops = zip(*_lines(printer, module, 0))
    return _with_resources(list(lines), printer), ops


def _hexadecimal(blob: Blob) -> str:
    alignment = blob.alignment.to_bytes(4, "little")
    return (alignment + (blob.data or b"")).hex().upper()


def _with_resources(lines: list[str], printer: OutlinePrinter) -> str:
    if printer.blobs:
        entries = [f'      "{name}": "0x{_hexadecimal(blob)}"' for name, blob in printer.blobs.items()]
        lines += [
            "",
            "{-#",
            "  dialect_resources: {",
            "    builtin: {",
            ",\n".join(entries),
            "    }",
            "  }",
            "#-}",
        ]
    return "\n".join([*lines, ""])
