"""A script, which fails if importing and using mlirnb changes xDSL. It needs a process of its own."""

from io import StringIO
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects import get_all_dialects, memref, test, vector
from xdsl.dialects.builtin import IndexType, IntegerAttr, MemRefType, ModuleOp, i32
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriteWalker
from xdsl.printer import Printer

DIALECTS = (
    "builtin func arith math ub cf scf affine memref tensor bufferization linalg vector tosa test".split()
)
dialects = [get_all_dialects()[name]() for name in DIALECTS]


def contents(thing):
    return {
        name: value.copy() if isinstance(value, (dict, list)) else value
        for name, value in vars(thing).items()
    }


def definitions():
    found = {kind: contents(kind) for kind in (Parser, Printer, PatternRewriter, PatternRewriteWalker)}
    for dialect in dialects:
        found[dialect.name] = contents(dialect)
        for kind in (*dialect.operations, *dialect.attributes):
            found[kind] = contents(kind)
            if issubclass(kind, IRDLOperation):
                found[kind, "definition"] = contents(kind.get_irdl_definition())
                found[kind, "traits"] = set(kind.traits)
    return found


def behaviour():
    source = test.TestOp(
        result_types=[
            MemRefType(i32, [4]),
            MemRefType(i32, [4], memory_space=IntegerAttr(1, i32)),
            IndexType(),
        ]
    )
    buffer, far, i = source.results
    transfer = memref.DmaStartOp.get(buffer, [i], far, [i], i, buffer, [i])
    assert transfer.tag is buffer and transfer.num_elements is i
    load = memref.LoadOp.get(buffer, [i])
    load.attributes["alignment"] = IntegerAttr(4, i32)
    module, context = ModuleOp([source, transfer, load, vector.PrintOp(i)]), Context()
    for dialect in dialects:
        context.load_dialect(dialect)
    printer = Printer(text := StringIO(), print_generic_format=True)
    printer.print_op(module)
    again = Parser(context, text.getvalue()).parse_module()
    again.verify()
    assert again.is_structurally_equivalent(module)
    return str(again)


behaved, defined = behaviour(), definitions()

import mlirnb  # noqa: E402 (only now that xDSL's own state is known)

for path in (Path(__file__).parent.parent / "helpers/programs").glob("*.mlir"):
    for text in path.read_text(encoding="utf-8").split("// -----"):
        str(mlirnb.parse(text).apply("canonicalize"))
mlirnb.parse("func.func @main() { return }").apply("arith-add-fastmath").run()

changed = [name for name, now in definitions().items() if now != defined[name]]
assert not changed, changed
assert behaviour() == behaved
