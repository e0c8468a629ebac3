"""The DMA ops of the memref and affine dialects. Their operands are one list, which their types divide."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, MemRefType
from xdsl.ir import Operation
from xdsl.ir.affine import AffineMap

from mlirnb.dialects.common.subscripts import Inputs, input_count, with_values
from mlirnb.ir.declaring import Adaptor, OperationState, Piece
from mlirnb.ir.labels import name_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import index, rank_of

ORDERS = {
    "memref.dma_start": ("src", "dst", "count", "tag"),
    "affine.dma_start": ("src", "dst", "tag", "count"),
    "affine.dma_wait": ("tag", "count"),
}


def places(op: Any) -> dict[str, tuple[AffineMap, int]]:
    """For each buffer, the map that gives its subscripts; and for it and the count, the position of its operand."""
    found, position = {}, 0
    for name in ORDERS[op.name]:
        require(position < len(op.operands), f"its {name} is missing")
        is_affine = op.name.startswith("affine.") and name != "count"
        given = op.attributes.get(f"{name}_map") if is_affine else None
        require(isinstance(given, AffineMapAttr) or not is_affine, f"it needs {name}_map, an affine_map")
        found[name] = (given.data if given else AffineMap.identity(rank_of(op.operands[position])), position)
        position += 1 + input_count(found[name][0])
    return found | {"strides": (AffineMap.empty(), position)}


class Transfer(Piece):
    """`%src[%i], %dst[%j], %count, %tag[%k], %stride, %chunk : types`"""

    def read(self, parser: Any, state: OperationState) -> None:
        operands, buffers = state.operands["arguments"], []
        for position, name in enumerate(ORDERS[state.declaration.name]):
            if position:
                parser.parse_punctuation(",")
            operands.append(parser.parse_unresolved_operand())
            if name != "count":
                buffers.append(len(operands) - 1)
                operands += self._subscripts(parser, state, name)
        while parser.parse_optional_punctuation(","):
            operands.append(parser.parse_unresolved_operand())
        state.add_entries(parser.parse_optional_attr_dict())
        parser.parse_punctuation(":")
        types = dict(
            zip(buffers, parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type))
        )
        state.types["arguments"] = [types.get(position, index) for position in range(len(operands))]

    def _subscripts(self, parser: Any, state: OperationState, name: str) -> Sequence[Any]:
        if not state.declaration.name.startswith("affine."):
            return parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_unresolved_operand)
        inputs = Inputs(parser)
        results = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, inputs.expression)
        state.attributes[f"{name}_map"] = inputs.map(results)
        return inputs.operands

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        values, texts = adaptor["arguments"], []
        for name, (map_, position) in places(adaptor.op).items():
            texts += map(name_of, values[position : None if name == "strides" else position + 1])
            if name not in ("count", "strides"):
                texts[-1] += f"[{', '.join(with_values(map_, values[position + 1 :]))}]"
        printer.print_string(", ".join(texts))
        printer.print_string(" : ")
        printer.print_list((value.type for value in values if value.type != index), printer.print_attribute)


def _has_only_maps(op: Operation) -> bool:
    """MLIR's parser takes no `{…}` after a transfer's operands. The sizes that xDSL adds mean nothing to it."""
    unsaid = {"src_map", "dst_map", "tag_map"} if op.name.startswith("affine.") else {"operandSegmentSizes"}
    return op.attributes.keys() <= unsaid


def _verify_transfer(op: Operation) -> None:
    found = places(op)
    require(len(op.operands) - found.pop("strides")[1] in (0, 2), "a stride needs its number of elements")
    buffers = {position: len(map_.results) for name, (map_, position) in found.items() if name != "count"}
    for position, value in enumerate(op.operands):
        is_buffer = isinstance(value.type, MemRefType) and rank_of(value) == buffers.get(position)
        require(
            is_buffer if position in buffers else value.type == index, "each buffer needs all its indices"
        )


TRANSFER_OPTIONS = {
    "pieces": {"all": Transfer()},
    "fits_format": _has_only_maps,
    "verifiers": [_verify_transfer],
}
"""For their rows."""
