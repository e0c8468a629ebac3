"""The rows of linalg's structured ops, and the rules that they obey."""

from functools import partial

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.dialects.linalg.ops import IndexOp, TransposeOp, YieldOp
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr
from xdsl.traits import IsTerminator, MemoryReadEffect, MemoryWriteEffect, NoMemoryEffect

from mlirnb.dialects.linalg import syntax
from mlirnb.dialects.linalg.named import NAMED, ElementwiseKind, NamedOp, TypeFunctionAttr, row_of
from mlirnb.dialects.linalg.structured import MapBase, Structured, StructuredOp
from mlirnb.ir.affine_syntax import show, show_map
from mlirnb.ir.declaring import DECLARATIONS, RegionSlot, declare, verifies
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, instance
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require
from mlirnb.ir.traits import NoEffectOnTensors
from mlirnb.ir.types import DYNAMIC, element_of, is_memref, is_tensor, is_unranked, rank_of, shape_of

PROPERTY_TYPES |= {
    "type_function": instance("a #linalg.type_fn", TypeFunctionAttr),
    "elementwise_kind": instance("a #linalg.elementwise_kind", ElementwiseKind),
}
CASTS, MAPS = "#cast?:type_function", "#indexing_maps?:maps"
WINDOWS = "#strides?:elements #dilations?:elements"
NAMED_PROPERTIES = {
    "linalg.matmul": f"{CASTS} {MAPS}",
    "linalg.batch_matmul": f"{CASTS} {MAPS}",
    "linalg.batch_reduce_matmul": f"{CASTS} {MAPS}",
    "linalg.contract": f"{CASTS} #indexing_maps:maps",
    "linalg.copy": CASTS,
    "linalg.elementwise": f"#kind:elementwise_kind {MAPS}",
    **{name: WINDOWS for name, row in NAMED.items() if "+" in row.subscripts},
}

structured_op = partial(
    declare,
    traits=[MemoryReadEffect, MemoryWriteEffect, NoEffectOnTensors],
    regions=[RegionSlot("body", ends_in="linalg.yield")],
    checked_by="irdl",
)

# fmt: off
declare("linalg.yield", "arguments*", "%arguments {} |: !arguments|", [NoMemoryEffect, IsTerminator])
declare("linalg.index", "#dim:i64 -> result:index", "#dim {} : !result", [NoMemoryEffect])
structured_op("linalg.generic",
              "inputs* outputs* #indexing_maps:maps #iterator_types:any #doc?:string #library_call?:string -> res*",
              syntax.GENERIC)
structured_op("linalg.map", "inputs* init -> result*", syntax.LISTED, base=MapBase, shorthand=syntax.applied_op,
              regions=[RegionSlot("mapper", ends_in="linalg.yield")])
structured_op("linalg.transpose", "input init #permutation:i64s -> result*", syntax.LISTED)
structured_op("linalg.broadcast", "input init #dimensions:i64s -> result*", syntax.LISTED)
# xDSL's definition takes one input and one output. MLIR's takes any number of each.
structured_op("linalg.reduce", "inputs_and_inits* #dimensions:i64s -> result*", syntax.LISTED, checked_by="verifiers",
              shorthand=syntax.applied_op)
for _name in NAMED:
    structured_op(_name, f"inputs* outputs* {NAMED_PROPERTIES.get(_name, '')} -> res*", syntax.NAMED_OP, base=NamedOp)
# fmt: on

MapOp = DECLARATIONS["linalg.map"].op_type
STRUCTURED = [*NAMED, *(f"linalg.{name}" for name in ("generic", "map", "reduce", "broadcast", "transpose"))]


@verifies("linalg.yield", "linalg.index")
def _inside_structured(op: Operation) -> None:
    parent = op.parent_op()
    if isinstance(parent, UnregisteredOp):
        return
    require(isinstance(parent, StructuredOp), "it must be directly inside a linalg op")
    if isinstance(op, IndexOp) and parent:
        loops = len(Structured.of(parent).iterators)
        require(0 <= op.dim.value.data < loops, f"the op around it has only {loops} loops")


@verifies("linalg.reduce", "linalg.broadcast")
def _listed_in_order(op: Operation) -> None:
    require(
        op.operands and len(op.operands) % 2 == 0 and len(op.regions) == 1,
        "it needs an output for each input, and a body",
    )
    require(set(op.properties) == {"dimensions"}, "it needs its dimensions, and no other property")
    listed, rank = list(integers(op, "dimensions")), max(map(rank_of, op.operands))
    require(
        len(set(listed) & set(range(rank))) == len(listed),
        f"{listed} are not distinct dimensions below {rank}",
    )


@verifies("linalg.transpose")
def _verify_transpose(op: TransposeOp) -> None:
    order = list(integers(op, "permutation"))
    require(sorted(order) == list(range(len(order))), f"{order} is not a permutation")


@verifies(*STRUCTURED)
def _verify_structured(op: Operation) -> None:
    if op.name in NAMED:
        row = row_of(op.name, op.properties)
        require(len(op.operands) == row.inputs + 1, f"takes {row.inputs} inputs and one output")
    require(not any(map(is_unranked, op.operands)), "its operands must be ranked")
    structured = Structured.of(op)
    require(
        op.name != "linalg.fill" or not (is_tensor(op.operands[0]) or is_memref(op.operands[0])),
        "it fills with a scalar",
    )
    require(
        all(is_tensor(x) or is_memref(x) for x in structured.outputs),
        "its outputs must be tensors or memrefs",
    )
    mixed = any(map(is_tensor, op.operands)) and any(map(is_memref, op.operands))
    require(not mixed, "its operands mix tensors and memrefs")
    tensors = [output.type for output in structured.outputs if is_tensor(output)]
    require(list(op.result_types) == tensors, "its results must have the types of its output tensors")
    require(
        len(structured.maps) == len(op.operands),
        f"has {len(op.operands)} operands but {len(structured.maps)} indexing maps",
    )
    for position, (operand, map_) in enumerate(zip(op.operands, structured.maps)):
        fits = (map_.num_dims, map_.num_symbols) == (len(structured.iterators), 0)
        require(
            fits, f"indexing map {position} must take the {len(structured.iterators)} loops and no symbols"
        )
        if len(map_.results) != (rank := rank_of(operand)):
            require(False, f"operand {position} has rank {rank}, which {show_map(map_)} does not fit")
    for loop in range(len(structured.iterators)):
        require(structured.size_sources(loop), f"no operand gives the size of loop d{loop}")
    _verify_body(structured)
    _verify_sizes(structured)


def _verify_body(structured: Structured) -> None:
    elements = [element_of(x) if is_tensor(x) or is_memref(x) else x.type for x in structured.operands]
    require(list(structured.body.arg_types) == elements, "its body must take one element of each operand")
    require(isinstance(structured.body.last_op, YieldOp), "its body must end in linalg.yield")
    yielded = [value.type for value in structured.yielded]
    require(yielded == elements[len(structured.inputs) :], "its body must yield one element for each output")


def _verify_sizes(structured: Structured) -> None:
    sizes = structured.loop_sizes()
    for position, (operand, map_) in enumerate(zip(structured.operands, structured.maps)):
        for dimension, (size, subscript) in enumerate(zip(shape_of(operand), map_.results)):
            if size == DYNAMIC or any(sizes[loop] == DYNAMIC for loop in subscript.used_dims()):
                continue
            where = f"dimension {dimension} of operand {position} has size {size}"
            if isinstance(subscript, AffineDimExpr):
                count = sizes[subscript.position]
                require(size == count, f"{where}, but loop {subscript} has size {count}")
            elif 0 not in sizes:
                ends = [subscript.eval(point, []) for point in ([0] * len(sizes), [n - 1 for n in sizes])]
                require(
                    all(0 <= end < size for end in ends), f"{where}, but {show(subscript)} runs over {ends}"
                )
