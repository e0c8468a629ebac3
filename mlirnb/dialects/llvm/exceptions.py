"""The ops by which C++ throws and catches."""

from typing import Any

from xdsl.ir import Operation
from xdsl.traits import IsTerminator, MemoryWriteEffect, Pure

from mlirnb.dialects.cf import passes
from mlirnb.dialects.common.formats import CALL_ATTRIBUTES, has_no_attributes
from mlirnb.dialects.llvm.calls import CALLEES, PIECES, has_a_callee, has_the_functions_type
from mlirnb.dialects.llvm.pieces import BUNDLES, has_a_tag_for_each_bundle
from mlirnb.dialects.llvm.types import is_array
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of, declare, refers, verifies
from mlirnb.ir.rules import require
from mlirnb.ir.syntax import write_typed_operands


class Clauses(Piece):
    """`(catch %type : !llvm.ptr) (filter %types : !llvm.array<1 x ptr>)`"""

    def read(self, parser: Any, state: OperationState) -> None:
        state.types["clauses"] = []
        while parser.parse_optional_punctuation("("):
            if not parser.parse_optional_keyword("filter"):
                parser.parse_keyword("catch")
            state.operands["clauses"].append(parser.parse_unresolved_operand())
            parser.parse_punctuation(":")
            state.types["clauses"].append(parser.parse_type())
            parser.parse_punctuation(")")

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        for value in adaptor["clauses"]:
            with printer.delimited(f" ({'filter' if is_array(value) else 'catch'} ", ")"):
                write_typed_operands(printer, [value])


# fmt: off
declare("llvm.invoke", f"""arguments*:llvm normal*:llvm unwind*:llvm {BUNDLES} #callee?:symbol
        #var_callee_type?:llvm_function #CConv:cconv #branch_weights?:i32s {CALL_ATTRIBUTES} -> res?:llvm""",
        "|#CConv| $callee to ^|(%normal : !normal)| unwind ^|(%unwind : !unwind)| |vararg(#var_callee_type)| "
        "$bundles {} : $type", [MemoryWriteEffect, IsTerminator], pieces=PIECES,
        verifiers=[has_a_tag_for_each_bundle, has_a_callee])
declare("llvm.landingpad", "clauses*:llvm #cleanup?:flag -> res:llvm", "|cleanup#cleanup|$clauses {} : !res",
        pieces={"clauses": Clauses()}, fits_format=has_no_attributes)
declare("llvm.resume", "value:llvm", "%value {} : !value", [MemoryWriteEffect, IsTerminator])
declare("llvm.intr.eh.typeid.for", "type_info:llvm_ptr -> res:llvm_int", "%type_info {} : !!", [Pure])
# fmt: on

refers("llvm.invoke", by="callee", to=CALLEES)(has_the_functions_type)


@verifies("llvm.invoke")
def _goes_on_either_way(op: Operation) -> None:
    require(len(op.successors) == 2, "it needs 2 successors")
    for group, block in zip(("normal", "unwind"), op.successors):
        passes(adaptor_of(op)[group], block)
