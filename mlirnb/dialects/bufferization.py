"""The bufferization dialect."""

from xdsl.dialects import bufferization
from xdsl.traits import MemoryAllocEffect, MemoryFreeEffect, MemoryReadEffect, MemoryWriteEffect

from mlirnb.dialects.common.formats import CONVERTS
from mlirnb.dialects.common.shapes import one_operand_per_dynamic_size, same_elements_and_shape
from mlirnb.ir.declaring import declare, declared_dialect, verifies
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require
from mlirnb.ir.traits import NoEffectOnTensors
from mlirnb.ir.types import is_tensor

FLAGS, FLAGS_TEXT = "#restrict?:flag #writable?:flag", "|restrict#restrict| |writable#writable|"

# fmt: off
declare("bufferization.to_tensor", f"source:any_memref {FLAGS} -> result:any_tensor",
        f"%source {FLAGS_TEXT} {CONVERTS}", [MemoryReadEffect], verifiers=[same_elements_and_shape])
declare("bufferization.to_buffer", "source:any_tensor #read_only?:flag -> result:any_memref",
        f"%source |read_only#read_only| {CONVERTS}", [MemoryAllocEffect], verifiers=[same_elements_and_shape])
declare("bufferization.alloc_tensor", "sizes*:index copy?=result hint?:index #memory_space?:any -> result:tensor",
        "(%sizes) |copy(%copy)| |size_hint=%hint| {} : !result", [MemoryAllocEffect],
        verifiers=[one_operand_per_dynamic_size])
declare("bufferization.clone", "source:any_memref -> result:any_memref", f"%source {CONVERTS}", [MemoryAllocEffect],
        verifiers=[same_elements_and_shape])
declare("bufferization.materialize_in_destination", f"source:any_tensor dest {FLAGS} -> result?=if_tensor(dest)",
        f"%source in {FLAGS_TEXT} %dest {{}} : !!", [MemoryWriteEffect, NoEffectOnTensors],
        verifiers=[same_elements_and_shape])
declare("bufferization.dealloc_tensor", "source:any_tensor", "%source {} : !source", [MemoryFreeEffect])
declare("bufferization.dealloc",
        "buffers*:any_memref conditions*=flag_for_each(buffers) retained*:any_memref -> owned*=flag_for_each(retained)",
        " |(%buffers : !buffers) if (%conditions)| |retain (%retained : !retained)| {}", [MemoryFreeEffect])
# fmt: on


@verifies("bufferization.materialize_in_destination")
def _destination(op: bufferization.MaterializeInDestinationOp) -> None:
    require(
        ("writable" in op.properties) != is_tensor(op.dest), "a memref, and only a memref, is marked writable"
    )


register_dialect(declared_dialect("bufferization", extends=bufferization.Bufferization))
