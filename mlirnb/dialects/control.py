"""The builtin, func, cf and scf dialects."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import cf, func, scf
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, DictionaryAttr, FunctionType, StringAttr, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, Body, OperationState, Piece, adaptor_of, declare
from mlirnb.ir.declaring.assembly_format import Group, Literal, Mixed
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.rules import refers, require, verifies
from mlirnb.ir.types import DYNAMIC, bit_width, integer_range, is_tensor

VISIBILITIES = ("public", "private", "nested")
LOOPS = ("scf.for", "scf.while", "scf.parallel", "scf.forall", "affine.for", "affine.parallel")
FORALL_RANGES = {"lower": "staticLowerBound", "upper": "staticUpperBound", "step": "staticStep"}


def _types(types: Any) -> str:
    return f"({', '.join(map(str, types))})"


class FunctionDefinition(Piece):
    """`private @f(%x: f32 {…}) -> f32 attributes {…} {…}`"""

    def read(self, parser: Any, draft: OperationState) -> None:
        def annotated(entry: Any) -> tuple[Any, DictionaryAttr]:
            attributes = DictionaryAttr(parser.parse_optional_attr_dict())
            parser.parse_optional_location()
            return entry, attributes

        def listed(read: Any) -> Any:
            return parser.parse_optional_comma_separated_list(
                parser.Delimiter.PAREN, lambda: annotated(read())
            )

        if peek(parser).text in VISIBILITIES:
            draft.properties["sym_visibility"] = StringAttr(parser.parse_identifier())
        draft.properties["sym_name"], position = parser.parse_symbol_name(), parser.pos
        inputs = parser.expect(
            lambda: listed(lambda: parser.parse_optional_argument() or parser.parse_type()), "expected '('"
        )
        outputs = listed(parser.parse_type) if parser.parse_optional_punctuation("->") else []
        outputs = [(parser.parse_type(), DictionaryAttr({}))] if outputs is None else outputs
        named = [entry for entry, _ in inputs if not isinstance(entry, Attribute)]
        if named and len(named) != len(inputs):
            parser.raise_error("either every argument has a name, or none has", position)
        draft.properties["function_type"] = FunctionType.from_lists(
            [entry.type if named else entry for entry, _ in inputs], [type_ for type_, _ in outputs]
        )
        for name, entries in (("arg_attrs", inputs), ("res_attrs", outputs)):
            if any(attributes.data for _, attributes in entries):
                draft.properties[name] = ArrayAttr(attributes for _, attributes in entries)
        if parser.parse_optional_keyword("attributes"):
            draft.add_entries(parser.parse_optional_attr_dict())
        has_body = peek(parser).text == "{"
        draft.regions["body"] = [parser.parse_region(named or None) if has_body else Region()]
        if has_body and not draft.regions["body"][0].blocks:
            parser.raise_error("the body of a function must end in return", position)

    def write(self, printer: Any, parts: Adaptor) -> None:
        op: Any = parts.op
        entries = op.properties | op.attributes

        def listed(items: Sequence[Any], write: Any, name: str) -> None:
            def annotated(position: int) -> None:
                write(items[position])
                printer.print_op_attributes(
                    op.properties[name].data[position].data if name in entries else {}
                )

            with printer.in_parens():
                printer.print_list(range(len(items)), annotated)

        printer.print_string(f"{op.sym_visibility.data} " if "sym_visibility" in entries else "")
        printer.print_symbol_name(op.sym_name)
        inputs, outputs = op.function_type.inputs.data, op.function_type.outputs.data
        if op.body.blocks:
            listed(op.args, printer.print_block_argument, "arg_attrs")
        else:
            listed(inputs, printer.print_attribute, "arg_attrs")
        printer.print_string(" -> " * bool(outputs))
        if len(outputs) == 1 and "res_attrs" not in entries and not isinstance(outputs[0], FunctionType):
            printer.print_attribute(outputs[0])
        elif outputs:
            listed(outputs, printer.print_attribute, "res_attrs")
        spelled = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
        printer.print_op_attributes(entries, reserved_attr_names=spelled, print_keyword=True)
        if op.body.blocks:
            printer.print_string(" ")
            printer.print_region(op.body, False, False)


class Cases(Piece):
    """`case 2 {…} case 5 {…}`"""

    spells = ("cases",)

    def read(self, parser: Any, draft: OperationState) -> None:
        values, draft.regions["cases"] = [], []
        while parser.parse_optional_keyword("case"):
            values.append(parser.parse_integer())
            draft.regions["cases"].append(draft.read_region(draft.declaration.bodies[1]))
        draft.properties["cases"] = DenseArrayBase.from_list(i64, values)

    def write(self, printer: Any, parts: Adaptor) -> None:
        for value, region in zip(integers(parts.op, "cases"), parts.op.regions[1:]):
            printer.print_string(f"\ncase {value} ")
            printer.print_region(region)
        printer.print_string("\n")


class Ranges(Piece):
    """`in (4, %n)`, which counts from 0 in steps of 1, or `= (…) to (…) step (…)`."""

    spells = tuple(FORALL_RANGES.values())

    @staticmethod
    def _lists(**words: str) -> Group:
        pieces: list[tuple[bool, Piece]] = []
        for slot, word in words.items():
            pieces += [(bool(pieces), Literal(word)), (True, Literal("("))]
            pieces += [(False, Mixed(slot, FORALL_RANGES[slot])), (False, Literal(")"))]
        return Group(pieces)

    def read(self, parser: Any, draft: OperationState) -> None:
        if peek(parser).text != "in":
            return self._lists(lower="=", upper="to", step="step").read_all(parser, draft)
        for name, number in (("staticLowerBound", 0), ("staticStep", 1)):
            draft.properties[name] = DenseArrayBase.from_list(
                i64, [number] * len(draft.arguments["counters"])
            )
        return self._lists(upper="in").read_all(parser, draft)

    def write(self, printer: Any, parts: Adaptor) -> None:
        is_plain = set(zip(integers(parts.op, "staticLowerBound"), integers(parts.op, "staticStep"))) <= {
            (0, 1)
        }
        words = {"upper": "in"} if is_plain else {"lower": "=", "upper": "to", "step": "step"}
        self._lists(**words).write(printer, parts)


CALL_ATTRIBUTES = "#arg_attrs?:dictionaries #res_attrs?:dictionaries"
YIELDS = "{} |%arguments : !arguments|"
RESULTS = "|-> !(res)|"


def branch(name: str, ends_in: str, count: str = "") -> Body:
    """A region with no arguments, which yields the op's results."""
    return Body(name, "", ends_in, implicit=True, count=count)


# fmt: off
declare("builtin.module", "#sym_name?:name #sym_visibility?:string", "|#sym_name| |attributes {}| {body}",
        bodies=[Body("body")], effect="writes")
declare("func.func",
        f"#sym_name:name #function_type:type #sym_visibility?:string {CALL_ATTRIBUTES} #no_inline?:flag", "$all",
        bodies=[Body("body", "arguments*=inputs(#function_type)", "func.return", "", count="?+")],
        pieces={"all": FunctionDefinition()}, effect="writes")
declare("func.return", "arguments*", YIELDS, inside="func.func")
declare("func.call", f"arguments* #callee:symbol {CALL_ATTRIBUTES} #no_inline?:flag -> res*",
        "#callee(%arguments) {} : !!", effect="writes")
declare("func.call_indirect", f"callee:function arguments*=inputs(callee) {CALL_ATTRIBUTES} -> res*=outputs(callee)",
        "%callee(%arguments) {} : !callee", effect="writes")
declare("func.constant", "#value:symbol -> result:function", "{} #value : !result")

declare("cf.assert", "arg:i1 #msg:string", "%arg, #msg {}", effect="writes")
declare("cf.br", "arguments*", "^|(%arguments : !arguments)| {}")
declare("cf.cond_br", "cond:i1 then_arguments* else_arguments* #branch_weights?:i32s",
        "%cond |weights(#branch_weights)|, ^|(%then_arguments : !then_arguments)|, "
        "^|(%else_arguments : !else_arguments)| {}")

declare("scf.yield", "arguments*", YIELDS, inside="scf.for scf.if scf.while scf.execute_region scf.index_switch")
declare("scf.for", "lb:integer ub=lb step=lb iter_args*=res #unsignedCmp?:flag -> res*",
        "|unsigned#unsignedCmp| &counter = %lb to %ub step %step |iter_args(&carried=%iter_args) -> !(res)| |: !lb| "
        "{body} {}", bodies=[Body("body", "counter=lb carried*=res", "scf.yield", implicit=True)])
declare("scf.if", "cond:i1 -> res*", f"%cond {RESULTS} {{then}} |else {{otherwise}}| {{}}",
        bodies=[branch("then", "scf.yield"), branch("otherwise", "scf.yield", "?")])
declare("scf.while", "arguments* -> res*", "|(&carried=%arguments)| : !! {before} do {after} |attributes {}|",
        bodies=[Body("before", "carried*=arguments", "scf.condition", ""),
                Body("after", "passed*=res", "scf.yield", "=arguments")], effect="writes")  # it may never end
declare("scf.condition", "condition:i1 args*", "(%condition) {} |%args : !args|", inside="scf.while")
declare("scf.execute_region", "#no_inline?:flag -> res*", f"{RESULTS} |no_inline#no_inline| {{body}} {{}}",
        bodies=[Body("body", "", "scf.yield", count="+")])
declare("scf.index_switch", "arg:index #cases:i64s -> res*", "%arg {} |-> !res|$cases default {default}",
        bodies=[branch("default", "scf.yield"), branch("cases", "scf.yield", "*")], pieces={"cases": Cases()})
declare("scf.parallel", "lower*:index upper*:index step*:index initial*=res -> res*",
        f" (&counters) = (%lower) to (%upper) step (%step) |init (%initial)| {RESULTS} {{body}} {{}}",
        bodies=[Body("body", "counters*:index", "scf.reduce", implicit=True)])
declare("scf.reduce", "args*", "|(%args : !args)| {reductions} {}", inside="scf.parallel",
        bodies=[Body("reductions", "pair*", "scf.reduce.return", "", count="*")])
declare("scf.reduce.return", "result", "%result {} : !result", inside="scf.reduce")
declare("scf.forall",
        "lower*:index upper*:index step*:index outputs*=res #staticLowerBound:i64s #staticUpperBound:i64s "
        "#staticStep:i64s #mapping?:any -> res*:tensor",
        " (&counters) $ranges |shared_outs(&shared=%outputs) -> !(res)| {body} {}", pieces={"ranges": Ranges()},
        bodies=[Body("body", "counters*:index shared*=res", "scf.forall.in_parallel", "", implicit=True)])
declare("scf.forall.in_parallel", "", "{body} {}", bodies=[Body("body")], inside="scf.forall")
# fmt: on


def is_loop(op: Operation) -> bool:
    """Whether it may run one of its blocks more than once. A region of several blocks counts as such."""
    branches = op.name in ("func.func", "scf.execute_region") and len(op.regions[0].blocks) > 1
    return branches or op.name in LOOPS


def counter_may_wrap(op: scf.ForOp) -> bool:
    """Whether the step after the last iteration may take the counter past the greatest value of its type."""
    upper, step, width = constant_int(op.ub), constant_int(op.step), bit_width(op.ub)
    if upper is None or step is None:
        return step != 1
    is_unsigned = "unsignedCmp" in op.properties
    if is_unsigned:
        upper, step = upper % 2**width, step % 2**width
    return upper - 1 + step > integer_range(width, unsigned=is_unsigned)[1]


@verifies("func.func")
def _function(op: func.FuncOp) -> None:
    visibility = op.sym_visibility.data if "sym_visibility" in op.properties else "public"  # pyright: ignore
    require(visibility in VISIBILITIES, f"its visibility must be one of {', '.join(VISIBILITIES)}")
    require(isinstance(op.function_type, FunctionType), "its function_type must be a function type")
    require(op.body.blocks or visibility != "public", "a function with no body must be private")
    for name, types in (("arg_attrs", op.function_type.inputs), ("res_attrs", op.function_type.outputs)):
        require(len(op.properties.get(name, types)) == len(types), f"its {name} needs {len(types)} entries")  # pyright: ignore
    for last in (block.last_op for block in op.body.blocks):
        if isinstance(last, func.ReturnOp):
            _returns_what_is_declared(last)


@verifies("func.return")
def _returns_what_is_declared(op: func.ReturnOp) -> None:
    if isinstance(function := op.parent_op(), func.FuncOp):
        declared, found = _types(function.function_type.outputs), _types(op.operand_types)
        require(declared == found, f"it returns {found}, but the function is declared to return {declared}")


@refers("func.call", by="callee", to="func.func")
@refers("func.constant", by="value", to="func.func")
def _has_the_functions_type(op: Operation, function: func.FuncOp) -> None:
    is_call = isinstance(op, func.CallOp)
    used = FunctionType.from_lists(op.operand_types, op.result_types) if is_call else op.results[0].type
    require(
        used == function.function_type,
        f"@{function.sym_name.data} has the type {function.function_type}, not {used}",
    )


def _passes(arguments: Sequence[SSAValue], block: Block) -> None:
    given = [argument.type for argument in arguments]
    require(
        given == list(block.arg_types),
        f"it passes {_types(given)} to a block that takes {_types(block.arg_types)}",
    )


@verifies("cf.br", "cf.cond_br")
def _branch(op: Operation) -> None:
    groups = [values for name, values in adaptor_of(op).items() if name != "cond"]
    require(len(op.successors) == len(groups), f"it needs {len(groups)} successors")
    for arguments, block in zip(groups, op.successors):
        _passes(arguments, block)


@verifies("cf.switch")
def _switch(op: cf.SwitchOp) -> None:
    _passes(op.default_operands, op.default_block)
    require(len(op.case_values or ()) == len(op.case_blocks), "it needs one value for each case")
    for arguments, block in zip(op.case_operand, op.case_blocks, strict=True):
        _passes(arguments, block)


@verifies("scf.if", "affine.if")
def _has_else(op: Operation) -> None:
    require(not op.results or op.regions[1].blocks, "with results, it needs an else")


@verifies("scf.while")
def _condition_gives_results(op: scf.WhileOp) -> None:
    passed = op.before_region.block.last_op.operand_types[1:]  # pyright: ignore
    require(
        passed == op.result_types,
        f"its condition must pass on {_types(op.result_types)}, not {_types(passed)}",
    )


@verifies("scf.index_switch")
def _one_region_for_each_case(op: Operation) -> None:
    cases = integers(op, "cases")
    require(len(set(cases)) == len(cases) == len(op.regions) - 1, "each case needs a value of its own")


@verifies("scf.parallel")
def _one_range_for_each_counter(op: scf.ParallelOp) -> None:
    counts = {len(op.lowerBound), len(op.upperBound), len(op.step), len(op.body.block.args)}
    require(len(counts) == 1 and op.step, "each counter needs a lower bound, an upper bound and a step")


@verifies("scf.reduce")
def _one_reduction_for_each_value(op: scf.ReduceOp) -> None:
    require(len(op.args) == len(op.reductions), "it needs a region for each value")
    for value, region in zip(op.args, op.reductions):
        types = [*region.block.arg_types, *region.block.last_op.operand_types]  # pyright: ignore
        require(types == [value.type] * 3, f"its region must combine two {value.type} into one")


@verifies("scf.forall")
def _forall(op: Operation) -> None:
    parts, counters = adaptor_of(op), len(op.regions[0].block.args) - len(op.results)
    for slot, name in FORALL_RANGES.items():
        entries = integers(op, name)
        fits = len(entries) == counters and entries.count(DYNAMIC) == len(parts[slot])
        require(fits, "each counter needs a lower bound, an upper bound and a step")


@verifies("scf.forall.in_parallel")
def _only_inserts(op: Operation) -> None:
    assert op.parent is not None
    shared = list(filter(is_tensor, op.parent.args))
    for inner in op.regions[0].ops:
        inserts = inner.name == "tensor.parallel_insert_slice" and inner.operands[1] in shared
        require(inserts, "it may only hold tensor.parallel_insert_slice ops that write to the shared outputs")
