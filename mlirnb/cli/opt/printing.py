"""A module laid out as `mlir-opt` does it. A notebook keeps names and wraps lines, which CHECK lines would notice."""

import re
from dataclasses import dataclass
from math import inf
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, AffineSetAttr, DenseIntOrFPElementsAttr, ModuleOp
from xdsl.ir import Attribute, Block, Operation, Region

from mlirnb.cli.opt.numbering import Numbering
from mlirnb.dialects.linalg.syntax import CONTINUED
from mlirnb.ir.labels import name_of
from mlirnb.ir.location_aliases import LocationAliases
from mlirnb.ir.location_parts import parts_of
from mlirnb.ir.names import clone
from mlirnb.ir.printer import LocatingPrinter, Outline, OutlinePrinter, attribute_text, printed_by
from mlirnb.ir.syntax import custom_writer

ALIASED = {AffineMapAttr: "map", AffineSetAttr: "set"}
PLACEHOLDER = re.compile("\0(map|set) ([^\0]*)\0")
"""Aliases are numbered in the order of the text, which is not the order of printing. MLIR text holds no NUL."""


@dataclass(frozen=True)
class Style:
    keeps_names: bool = False
    """Whether values, blocks, maps and lines are as in a notebook."""
    generic: bool = False
    locations: bool = False
    local_scope: bool = False
    """Whether all is spelt out where it is used, without aliases."""
    most_elements: float = inf


class _InlineLocations(LocationAliases):
    def _alias(self, location: Attribute) -> str:
        return self._text(location, list(map(self._alias, parts_of(location))))


class _Printer(OutlinePrinter):
    def __init__(self, module: ModuleOp, style: Style) -> None:
        super().__init__(elide=False, generic=style.generic)
        self._style = style
        self._numbering = None if style.keeps_names else Numbering(module, generic=style.generic)

    def outline(self, op: Operation, depth: int) -> Outline:
        outline = super().outline(op, depth)
        if numbering := self._numbering:
            if len(op.results) > 1:
                one_by_one = ", ".join(map(name_of, op.results))
                outline.parts[0][0] = outline.parts[0][0].replace(one_by_one, numbering.definitions[op], 1)
            for lines, block in zip(outline.parts, outline.gaps):
                if numbering.blocks[block]:
                    lines[-1] += f"  // {_predecessors(block, numbering)}"
        return outline

    def print_string(self, text: str, *, indent: int | None = None) -> None:
        if self._numbering and CONTINUED in text and not text.endswith((CONTINUED, f"{CONTINUED}(")):
            text = text.replace(f"{{{CONTINUED}", "{").replace(CONTINUED, " ")
        super().print_string(text)

    def print_region(self, region: Region, *args: Any, **options: Any) -> None:
        holder, inner = region.parent, region.first_block and region.first_block.first_op
        is_mask = self._numbering and not self._style.generic and holder and holder.name == "vector.mask"
        if not (is_mask and inner and _is_all_that_is_yielded(inner) and (write := custom_writer(inner))):
            return super().print_region(region, *args, **options)
        with self.delimited("{ ", " }"):
            return write(inner, self)

    def print_attribute(self, attribute: Attribute) -> None:
        if type(attribute) in ALIASED and self._numbering and not self._style.local_scope:
            self.print_string(f"\0{ALIASED[type(attribute)]} {attribute_text(attribute)}\0")
        else:
            super().print_attribute(attribute)

    def print_elements(self, attribute: Any) -> None:
        is_dense = isinstance(attribute, DenseIntOrFPElementsAttr)
        if is_dense and len(attribute) > self._style.most_elements and not attribute.is_splat():
            return self.print_string("dense_resource<__elided__>")
        return super().print_elements(attribute)


class _LocatingPrinter(_Printer, LocatingPrinter):
    def __init__(self, module: ModuleOp, style: Style) -> None:
        super().__init__(module, style)
        if style.local_scope:
            self.aliases = _InlineLocations(attribute_text)


def _is_all_that_is_yielded(op: Operation) -> bool:
    end = op.next_op
    return end is None or (tuple(end.operands) == op.results and not (end.attributes or op.regions))


def _predecessors(block: Block, numbering: Numbering) -> str:
    numbers = sorted(numbering.blocks[use.operation.parent] for use in block.uses if use.operation.parent)
    names = ", ".join(f"^bb{number}" for number in numbers)
    if len(numbers) > 1:
        return f"{len(numbers)} preds: {names}"
    return f"pred: {names}" if numbers else "no predecessors"


def _with_aliases(text: str) -> str:
    aliases: dict[str, dict[str, str]] = {kind: {} for kind in ALIASED.values()}

    def alias(found: re.Match[str]) -> str:
        known = aliases[found[1]]
        return known.setdefault(found[2], f"#{found[1]}{len(known) or ''}")

    text = PLACEHOLDER.sub(alias, text)
    return (
        "".join(f"{name} = {whole}\n" for known in aliases.values() for whole, name in known.items()) + text
    )


def module_text(module: ModuleOp, style: Style) -> str:
    module = module if style.keeps_names else clone(module)
    text = printed_by((_LocatingPrinter if style.locations else _Printer)(module, style), module)
    return text if style.keeps_names or style.local_scope else _with_aliases(text) + "\n"
