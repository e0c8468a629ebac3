"""Taking structs, arrays and vectors apart, and putting them together."""

from typing import Any

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, Operation
from xdsl.traits import Pure

from mlirnb.dialects.llvm import rows  # noqa: F401
from mlirnb.dialects.llvm.types import is_aggregate, member_at, member_count
from mlirnb.ir.declaring import declare, verifies
from mlirnb.ir.declaring.signature import derivation
from mlirnb.ir.integer_arrays import entries_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import shape_of


@derivation
def member(container: Attribute, position: Any) -> Attribute:
    for step in entries_of(position):
        require(is_aggregate(container), "its position goes into {}, which has no members", container)
        require(0 <= step < member_count(container), "{} has no member {}", container, step)
        container = member_at(container, step)
    return container


@derivation
def shuffled(vector: Any, mask: Any) -> Attribute:
    require(len(mask), "its mask must not be empty")
    return VectorType(vector.element_type, [len(mask)], vector.scalable_dims)


# fmt: off
declare("llvm.extractvalue", "container:llvm_aggregate #position:i64s -> res=member(container,#position)",
        "%container#position {} : !container", [Pure])
declare("llvm.insertvalue",
        "container:llvm_aggregate value=member(container,#position) #position:i64s -> res=container",
        "%value, %container#position {} : !container", [Pure])
declare("llvm.extractelement", "vector:llvm_vector position:llvm_int -> res=element(vector)",
        "%vector[%position : !position] {} : !vector", [Pure])
declare("llvm.insertelement", "vector:llvm_vector value=element(vector) position:llvm_int -> res=vector",
        "%value, %vector[%position : !position] {} : !vector", [Pure])
declare("llvm.shufflevector", "v1:llvm_vector v2=v1 #mask:i32s -> res=shuffled(v1,#mask)", "%v1, %v2 #mask {} : !v1",
        [Pure])
# fmt: on


@verifies("llvm.shufflevector")
def _picks_lanes_that_exist(op: Operation) -> None:
    count = 2 * shape_of(op.operands[0])[0]
    mask: Any = op.properties["mask"]
    for lane in entries_of(mask):
        require(
            -1 <= lane < count,
            "its mask has {}, but the lanes go from 0 to {}, and -1 is poison",
            lane,
            count - 1,
        )
