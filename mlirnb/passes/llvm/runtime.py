"""What lowered code calls but does not define: the C library, and the libraries that come with MLIR's runner."""

from collections.abc import Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    FunctionType,
    StringAttr,
    SymbolRefAttr,
    TensorType,
    UnitAttr,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.common.functions import is_definition, is_function, type_of_function
from mlirnb.dialects.llvm.attributes import LinkageAttr
from mlirnb.dialects.llvm.types import POINTER, function_type
from mlirnb.ir.elements import dense_from_bytes
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.passes.declarations import outermost
from mlirnb.passes.llvm.building import LLVMBuilder, create
from mlirnb.passes.llvm.types import array_of
from mlirnb.rewrite import NoMatch
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

SIGNATURES: dict[str, tuple[list[Attribute], list[Attribute]]] = {
    "malloc": ([i64], [POINTER]),
    "free": ([POINTER], []),
    "puts": ([POINTER], []),
    "abort": ([], []),
    "memrefCopy": ([i64, POINTER, POINTER], []),
    "printString": ([POINTER], []),
    **dict.fromkeys(("printI64", "printU64"), ([i64], [])),
    **dict.fromkeys(("printF16", "printBF16"), ([i16], [])),
    "printF32": ([f32], []),
    "printF64": ([f64], []),
    **dict.fromkeys(("printOpen", "printClose", "printComma", "printNewline"), ([], [])),
}


def function(
    name: str,
    inputs: Sequence[Attribute],
    outputs: Sequence[Attribute],
    body: Region,
    **properties: Attribute,
) -> Operation:
    """An `llvm.func`, not yet inserted. It has one output at most."""
    type_ = function_type(inputs, *outputs)
    properties |= {"sym_name": StringAttr(name), "function_type": type_}
    return create("func", [], [], properties, regions=[body])


def call(
    b: LLVMBuilder, callee: str | SSAValue, arguments: Sequence[SSAValue], outputs: Sequence[Attribute]
) -> Sequence[SSAValue]:
    """An `llvm.call` of a function by its name, or by its address."""
    operands = list(arguments) if isinstance(callee, str) else [callee, *arguments]
    properties: dict[str, Attribute] = {"callee": SymbolRefAttr(callee)} if isinstance(callee, str) else {}
    properties["operandSegmentSizes"] = integer_array([len(operands), 0], i32)
    properties["op_bundle_sizes"] = integer_array([], i32)
    return b.insert(create("call", operands, outputs, properties)).results


class Runtime:
    """Making one declines if the program uses one of these names for something else."""

    def __init__(self, b: LLVMBuilder, *names: str) -> None:
        self.b = b
        self._symbols = {name: _declaration(b.rewriter, name) for name in names}
        self._strings: dict[bytes, str] = {}

    def _add_to_module(self, op: Operation) -> Operation:
        return self.b.insert(op, InsertPoint.before(outermost(self.b.op, self.b.rewriter)))

    def call(self, name: str, *arguments: SSAValue) -> Sequence[SSAValue]:
        """The function is declared when it is first needed."""
        declared = self._symbols[name] or self._add_to_module(function(name, *SIGNATURES[name], Region()))
        self._symbols[name], outputs = declared, type_of_function(declared).outputs.data
        if isinstance(declared, func.FuncOp):
            return self.b.insert(func.CallOp(name, arguments, outputs)).results
        return call(self.b, name, arguments, outputs)

    def string(self, text: str, wanted_name: str) -> SSAValue:
        """The address of a global that holds it as C does, with a zero at its end."""
        data = text.encode(errors="surrogateescape") + b"\0"
        if data not in self._strings:
            # The module's table of symbols does not yet know those that this step has added.
            name = self.b.rewriter.fresh_symbol(wanted_name)
            while name in self._strings.values():
                name = self.b.rewriter.fresh_symbol(f"{name}_{len(self._strings)}")
            properties = {
                "sym_name": StringAttr(name),
                "global_type": array_of(i8, len(data)),
                "value": dense_from_bytes(TensorType(i8, [len(data)]), data),
                "linkage": LinkageAttr("private"),
                "constant": UnitAttr(),
            }
            self._add_to_module(create("mlir.global", [], [], properties, regions=[Region()]))
            self._strings[data] = name
        return self.b.emit("mlir.addressof", to=POINTER, global_name=SymbolRefAttr(self._strings[data]))


def _declaration(rewriter: ConversionRewriter, name: str) -> Operation | None:
    existing, needed = rewriter.find_symbol(name), FunctionType.from_lists(*SIGNATURES[name])
    if existing is None:
        return None
    if not is_function(existing) or is_definition(existing):
        raise NoMatch(f"it calls the library's @{name}, but the program defines something of that name")
    found = type_of_function(existing)
    if found.inputs != needed.inputs or (needed.outputs.data and found.outputs != needed.outputs):
        raise NoMatch(f"@{name} is declared with the type {found}, but the call needs {needed}")
    return existing
