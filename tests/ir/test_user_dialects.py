"""A user's dialect reads, prints and is stepped through as ours are."""

import re
from enum import auto
from types import SimpleNamespace

import pytest
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    FunctionType,
    IntAttr,
    IntegerAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    f32,
    f64,
    i1,
    i32,
)
from xdsl.dialects.utils import EnumAttribute, parse_func_op_like, print_func_op_like
from xdsl.ir import (
    Attribute,
    Block,
    Data,
    Dialect,
    ParametrizedAttribute,
    Region,
    SpacedOpaqueSyntaxAttribute,
    TypeAttribute,
)
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    ParsePropInAttrDict,
    attr_def,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    prop_def,
    region_def,
    result_def,
    successor_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.traits import IsolatedFromAbove, IsTerminator, Pure, SymbolOpInterface, SymbolTable
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.str_enum import StrEnum

import mlirnb
from mlirnb.ir.printer import generic_text


class Speed(StrEnum):
    fast = auto()
    slow = auto()


def define():
    """Registers a new set of classes, as running a notebook's cell again does."""

    @irdl_attr_definition
    class Poly(ParametrizedAttribute, TypeAttribute):
        name = "d.poly"
        degree: IntAttr

        @classmethod
        def parse_parameters(cls, parser):
            with parser.in_angle_brackets():
                return [IntAttr(parser.parse_integer())]

        def print_parameters(self, printer):
            printer.print_string(f"<{self.degree.data}>")

        def verify(self):
            if self.degree.data < 0:
                raise VerifyException("a degree cannot be negative")

    @irdl_attr_definition
    class Pair(ParametrizedAttribute, TypeAttribute):
        name = "d.pair"
        element: Attribute
        count: IntegerAttr

    @irdl_attr_definition
    class Mode(EnumAttribute[Speed]):
        name = "d.mode"

    @irdl_attr_definition
    class Gear(EnumAttribute[Speed], SpacedOpaqueSyntaxAttribute):
        name = "d.gear"

    @irdl_attr_definition
    class Unit(Data[str]):
        name = "d.unit"

        @classmethod
        def parse_parameter(cls, parser):
            with parser.in_angle_brackets():
                return {"m": "m", "s": "s", "list": []}[parser.parse_identifier()]

        def print_parameter(self, printer):
            printer.print_string(f"<{self.data}>")

    @irdl_op_definition
    class Constant(IRDLOperation):
        name, traits = "d.constant", traits_def(Pure())
        value, result = prop_def(DenseIntOrFPElementsAttr), result_def()
        assembly_format = "$value attr-dict `->` type($result)"

    @irdl_op_definition
    class Mix(IRDLOperation):
        name, traits = "d.mix", traits_def(Pure())
        inputs, bias, result = var_operand_def(), opt_operand_def(i32), result_def()
        mode = prop_def(Mode, default_value=Mode(Speed.slow))
        scale = prop_def(IntegerAttr, default_value=IntegerAttr(1, i32))
        irdl_options = (AttrSizedOperandSegments(as_property=True), ParsePropInAttrDict())
        assembly_format = """`(` $inputs `)` (`plus` $bias^)? (`mode` $mode^)? attr-dict
            `:` `(` type($inputs) `)` `->` type($result)"""

    @irdl_op_definition
    class Negate(IRDLOperation):
        name, traits = "d.negate", traits_def(Pure())
        input, result = operand_def(), result_def()

        @classmethod
        def parse(cls, parser):
            operand = parser.parse_unresolved_operand()
            attributes = parser.parse_optional_attr_dict()
            parser.parse_punctuation(":")
            type_ = parser.parse_type()
            if "forget" in attributes:
                return None
            if "crash" in attributes:
                parser.resolve_operand(None, type_)
            operands = [parser.resolve_operand(operand, type_)]
            return cls.create(operands=operands, result_types=[type_], attributes=attributes)

        def print(self, printer):
            printer.print_string(" ")
            printer.print_ssa_value(self.input)
            printer.print_op_attributes(self.attributes)
            printer.print_string(" : ")
            printer.print_attribute(None if "unprintable" in self.attributes else self.result.type)

    @irdl_op_definition
    class Bare(IRDLOperation):
        name = "d.bare"
        inputs, outputs = var_operand_def(), var_result_def()

    @irdl_op_definition
    class Mute(IRDLOperation):
        name = "d.mute"

        def print(self, printer):
            printer.print_string(" with no way back")

    @irdl_op_definition
    class Return(IRDLOperation):
        name, traits = "d.return", traits_def(IsTerminator())
        values = var_operand_def()
        assembly_format = "attr-dict ($values^ `:` type($values))?"

    @irdl_op_definition
    class Isolate(IRDLOperation):
        name, traits = "d.isolate", traits_def(IsolatedFromAbove())
        input, result, body = operand_def(i32), result_def(i32), region_def()
        assembly_format = "$input attr-dict-with-keyword $body"

    @irdl_op_definition
    class Branch(IRDLOperation):
        name, traits = "d.branch", traits_def(IsTerminator())
        condition, yes, no = operand_def(i1), successor_def(), successor_def()
        assembly_format = "$condition `,` $yes `,` $no attr-dict"

    @irdl_op_definition
    class Function(IRDLOperation):
        name, traits = "d.func", traits_def(IsolatedFromAbove(), SymbolOpInterface())
        sym_name, function_type, body = attr_def(StringAttr), attr_def(FunctionType), region_def()

        @classmethod
        def parse(cls, parser):
            name, inputs, outputs, body, *_ = parse_func_op_like(parser, reserved_attr_names=())
            signature = FunctionType.from_lists(inputs, outputs)
            return cls.create(
                attributes={"sym_name": StringAttr(name), "function_type": signature}, regions=[body]
            )

        def print(self, printer):
            print_func_op_like(
                printer, self.sym_name, self.function_type, self.body, {}, reserved_attr_names=()
            )

    @irdl_op_definition
    class Call(IRDLOperation):
        name = "d.call"
        callee, inputs, outputs = prop_def(SymbolRefAttr), var_operand_def(), var_result_def()
        assembly_format = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)"

        def verify_(self):
            if SymbolTable.lookup_symbol(self, self.callee) is None:
                raise VerifyException(f"there is no {self.callee}")

    ops = [Constant, Mix, Negate, Bare, Mute, Return, Isolate, Branch, Function, Call]
    attributes = [Poly, Pair, Mode, Gear, Unit]
    mlirnb.register_dialect(Dialect("d", ops, attributes))
    return SimpleNamespace(**{kind.__name__: kind for kind in (*ops, *attributes)})


@pytest.fixture(autouse=True)
def d(private_registry):
    return define()


PROGRAM = """module {
  d.func @twice(%p: !d.poly<4>) -> !d.poly<4> {
    %n = d.negate %p : !d.poly<4>
    %m = d.negate %n {gear = #d<gear fast>, mode = #d.mode<slow>, unit = #d.unit<m>} : !d.poly<4>
    d.return %m : !d.poly<4>
  }
  d.func @choose(%c: i1, %x: i32) -> i32 {
    d.branch %c, ^left, ^right
  ^left:
    d.return %x : i32
  ^right:
    d.branch %c, ^right, ^left
  }
  func.func @main(%x: i32, %t: tensor<2x!d.poly<4>>, %q: !d.pair<f32, 3 : i64>) -> i32 {
    %i = arith.constant 0 : index
    %p = tensor.extract %t[%i] : tensor<2x!d.poly<4>>
    %c = d.constant dense<[1.500000e+00, 2.000000e+00]> : tensor<2xf32> -> !d.poly<1>
    %none = d.mix() : () -> i32
    %all = d.mix(%p, %c) plus %x mode fast {scale = 3 : i32} : (!d.poly<4>, !d.poly<1>) -> i32
    %a, %b = "d.bare"(%q) : (!d.pair<f32, 3 : i64>) -> (i32, tensor<?x!d.poly<2>>)
    "d.mute"() : () -> ()
    %r = d.call @twice(%p) : (!d.poly<4>) -> !d.poly<4>
    %0 = d.isolate %all {
    ^bb0(%y: i32):
      %z = d.negate %y : i32
      d.return %z : i32
    }
    return %0 : i32
  }
}
"""


def in_function(body):
    return f"func.func @main(%x: i32, %p: !d.poly<4>) {{\n  {body}\n  return\n}}"


def classes(module):
    """Of its ops, and of their results and attributes."""
    return [
        type(part)
        for op in module.op.walk()
        for part in (op, *op.result_types, *dict(sorted((op.properties | op.attributes).items())).values())
    ]


def refusal(text):
    with pytest.raises(mlirnb.ParseError) as caught:
        mlirnb.parse(text)
    return caught.value


def test_it_prints_as_it_was_written():
    assert str(mlirnb.parse(PROGRAM)) == PROGRAM


def test_generic_form_gives_the_same_classes_and_text(d):
    module = mlirnb.parse(PROGRAM)
    generic, _ = generic_text(module.op)
    again = mlirnb.parse(generic)
    assert '"d.negate"(%p)' in generic
    assert (str(again), classes(again)) == (PROGRAM, classes(module))
    assert set(vars(d).values()) - set(classes(again)) == {d.Pair}


def test_a_copy_is_the_same():
    module = mlirnb.parse(PROGRAM)
    copy = mlirnb.Module(module.op)
    assert (str(copy), classes(copy)) == (PROGRAM, classes(module))


def test_ops_that_were_built_in_python_print_and_read(d):
    block = Block(arg_types=[d.Poly(IntAttr(2))])
    negated = d.Negate.create(operands=block.args, result_types=block.arg_types)
    block.add_ops([negated, d.Return.create(operands=negated.results)])
    signature = FunctionType.from_lists(block.arg_types, block.arg_types)
    attributes = {"sym_name": StringAttr("f"), "function_type": signature}
    module = mlirnb.Module(ModuleOp([d.Function.create(attributes=attributes, regions=[Region(block)])]))
    assert mlirnb.parse(str(module)).op.is_structurally_equivalent(module.op)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("%n = d.negate %x {a = #d<mode fast>} : i32", "{a = #d.mode<fast>}"),
        ("%n = d.negate %x {a = #d.gear<fast>} : i32", "{a = #d<gear fast>}"),
        ("%n = d.negate %x {a = [#d<unit<s>>]} : i32", "{a = [#d.unit<s>]}"),
        ("%n = d.negate %p : !d<poly<4>>", "%p : !d.poly<4>"),
        ("%n = d.negate %p {a = #quick} : !quartic", "{a = #d.mode<fast>} : !d.poly<4>"),
        ('%n = "d.bare"() : () -> !d.pair<!quartic, 3>', "!d.pair<!d.poly<4>, 3 : i64>"),
        ('%n = "d.bare"() : () -> !other.box<!quartic>', "!other.box<!d.poly<4>>"),
        ("%n = d.mix() mode slow {scale = 1 : i32} : () -> i32", "d.mix() : () -> i32"),
        ('%n = "d.mix"(%x) {operandSegmentSizes = array<i32: 0, 1>} : (i32) -> i32', "d.mix() plus %x :"),
        ("%n = d.isolate %x {\n^entry(%y: i32):\n return %y : i32\n}", "d.return %y : i32"),
    ],
)
def test_other_spellings(written, printed):
    module = mlirnb.parse(f"!quartic = !d.poly<4>\n#quick = #d.mode<fast>\n{in_function(written)}")
    assert printed in str(module)
    assert str(mlirnb.parse(str(module))) == str(module)


@pytest.mark.parametrize("type_", [f32, f64])
@pytest.mark.parametrize("number", [1.5, -123456792.0, float("-inf")])
def test_a_float_reads_back_where_the_format_leaves_out_its_type(type_, number):
    @irdl_op_definition
    class Number(IRDLOperation):
        name, assembly_format = "e.number", "$value attr-dict"
        value = prop_def(FloatAttr[type(type_)])

    mlirnb.register_dialect(Dialect("e", [Number]))
    module = mlirnb.Module(ModuleOp([Number.create(properties={"value": FloatAttr(number, type_)})]))
    assert ":" not in str(module)
    assert mlirnb.parse(str(module)).op.body.block.first_op.value.value.data == number


def test_a_large_constant_is_elided_only_on_display():
    module = mlirnb.parse(in_function(f"%c = d.constant dense<{list(range(200))}> : tensor<200xi32> -> i32"))
    assert "…200 values" in module._repr_mimebundle_()["text/html"]
    constant = next(op for op in mlirnb.parse(str(module)).op.walk() if op.name == "d.constant")
    assert list(constant.value.get_values()) == list(range(200))


@pytest.mark.parametrize("op", ["d.negate %x : i32", "d.mix() : () -> i32", '"d.bare"() : () -> i32'])
def test_locations_are_kept(op):
    module = mlirnb.parse(in_function(f"%n = {op} loc(#here)") + '\n#here = loc("model.py":7:1)')
    location = next(op for op in module.op.walk() if op.name.startswith("d.")).location
    assert [(place.filename.data, place.line.data) for place in location.locations] == [
        ("<text>", 2),
        ("model.py", 7),
    ]


def test_each_state_of_a_trace_reads_back(d):
    @mlirnb.pattern(on="d.negate")
    def negate_to_mix(op, rewriter):
        # The first has no name. Inside d.isolate, it must not be given the %0 of the function around it.
        first = rewriter.insert(d.Mix.build(operands=[[op.input], []], result_types=op.result_types))
        rewriter.replace(op, d.Mix.build(operands=[first.results, []], result_types=op.result_types))

    module = mlirnb.parse(PROGRAM)
    trace = module.trace(negate_to_mix)
    assert len(trace) == 3
    for step in trace:
        again = mlirnb.parse(str(step.after))
        assert (str(again), classes(again)) == (str(step.after), classes(step.after))
        changed = re.findall(r"^([-+]) +%\w+ = (d\.\w+)", str(step.diff), re.MULTILINE)
        assert sorted(changed) == [("+", "d.mix"), ("+", "d.mix"), ("-", "d.negate")]
    assert str(trace.result) == str(module.apply(negate_to_mix))


def test_a_diff_shows_a_body_that_the_syntax_left_out_before(d):
    @irdl_op_definition
    class Scope(IRDLOperation):
        name, body = "e.scope", region_def()

        @classmethod
        def parse(cls, parser):
            return cls.create(regions=[parser.parse_optional_region() or Region(Block([d.Return.create()]))])

        def print(self, printer):
            if len(self.body.ops) > 1:
                printer.print_string(" ")
                printer.print_region(self.body)

    mlirnb.register_dialect(Dialect("e", [Scope]))

    @mlirnb.pattern(on="d.return")
    def fill(op, rewriter):
        if op.prev_op is None:
            rewriter.insert(d.Mix.build(operands=[[], []], result_types=[i32]))

    def changed(step):
        return [line[0] + line[1:].strip() for line in str(step.diff).splitlines()[3:] if line[0] != " "]

    trace = mlirnb.parse(in_function("e.scope")).trace([fill, "canonicalize"])
    body = ["e.scope {", "%0 = d.mix() : () -> i32", "d.return", "}"]
    assert [changed(step) for step in trace] == [
        ["-e.scope", *(f"+{line}" for line in body)],
        [*(f"-{line}" for line in body), "+e.scope"],
    ]


def test_diffs_and_graphs_show_its_ops():
    module = mlirnb.parse(PROGRAM)
    diff = str(module.diff(mlirnb.parse(PROGRAM.replace("scale = 3", "scale = 4"))))
    assert re.findall(r"^([-+]) .*scale = (\d)", diff, re.MULTILINE) == [("-", "3"), ("+", "4")]
    assert all(name in module.graph().dot.source for name in ("d.mix", "d.isolate", "d.branch"))


def test_a_symbol_that_is_used_cannot_be_erased():
    @mlirnb.pattern(on="d.func")
    def erase(op, rewriter):
        rewriter.erase(op)

    with pytest.raises(mlirnb.PassError, match=r"d\.call is invalid: there is no @twice"):
        mlirnb.parse(PROGRAM).apply(erase)


def test_an_older_module_keeps_its_classes(d):
    old = mlirnb.parse(PROGRAM)
    before, trace = classes(old), old.trace("cse")
    newer = define()
    new = mlirnb.parse(PROGRAM)
    assert classes(old) == classes(mlirnb.Module(old.op)) == before
    assert set(classes(trace.result)) <= set(before) and d.Negate in classes(trace.result)
    assert {newer.Negate, newer.Poly} <= set(classes(new)) - set(before)
    assert str(old) == str(new) == PROGRAM
    assert not re.search(r"^[-+] ", str(old.diff(new)), re.MULTILINE)


def test_an_external_pass_keeps_its_ops(upstream):
    text = PROGRAM.replace("    %none =", "    %j = arith.constant 0 : index\n    %none =")
    cse = mlirnb.external("cse", tool=upstream.OPT)
    module = mlirnb.parse(text)
    result = module.apply(cse)
    assert (str(result), classes(result)) == (PROGRAM, classes(mlirnb.parse(PROGRAM)))
    define()
    # The tool's answer is text, which is read with the dialect that is registered by then.
    assert classes(module.apply(cse)) == classes(mlirnb.parse(PROGRAM))


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("complex", "%z = complex.create %x, %x : complex<f32>\n    %r = complex.abs %z : complex<f32>"),
        ("ptr_xdsl", "%p = ptr_xdsl.to_ptr %m : memref<4xf32> -> !ptr_xdsl.ptr\n    %r = ptr_xdsl.load %p : !ptr_xdsl.ptr -> f32"),
    ],
)  # fmt: skip
def test_one_of_xdsls_dialects_can_be_registered(name, body):
    dialect = get_all_dialects()[name]()
    mlirnb.register_dialect(dialect)
    module = mlirnb.parse(f"func.func @main(%x: f32, %m: memref<4xf32>) {{\n    {body}\n    return\n}}")
    again = mlirnb.parse(generic_text(module.op)[0])
    assert body in str(again)
    assert classes(again) == classes(module)
    assert len(set(classes(again)) & set(dialect.operations)) == 2


MISTAKES = {
    "%n = d.negaet %x : i32": "2:8: unknown operation d.negaet; did you mean d.negate?",
    '%n = "d.negaet"(%x) : (i32) -> i32': "2:8: unknown operation d.negaet; did you mean d.negate?",
    "%n = negate %x : i32": "2:8: unknown operation negate; did you mean d.negate?",
    "%n = d.sum %x : i32": "2:8: unknown operation d.sum; its class is not listed in the Dialect",
    "%n = toy.mul %x, %x : i32": "If toy is a dialect of your own, give it to mlirnb.register_dialect",
    "%n = toy.transpose %x : i32": "register_dialect",
    "%n = toy.constant 1 : i32": "register_dialect",
    "%n = d.bare %x : i32": '2:8: d.bare has no assembly_format and no parse method: write "d.bare"(',
    "%n = d.negate %p : !d.ploy<4>": "2:22: unknown type !d.ploy; did you mean !d.poly?",
    "%n = d.negate %p : !d<ring>": "2:22: unknown type !d.ring; its class is not listed",
    "%n = d.negate %p : !d.mode<fast>": "2:22: d.mode is an attribute, since its class is no TypeAttribute",
    "%n = d.negate %x {a = #d.poly<4>} : i32": "2:25: d.poly is a type: write !d.poly",
    "%n = d.negate %x {a = #d.mood<fast>} : i32": "2:25: unknown attribute #d.mood; did you mean #d.mode?",
    "%n = d.negate %x {a = #d.mode<quick>} : i32": "2:33: expected `fast`, or `slow`",
    "%n = d.negate %x {a = #d.unit<list>} : i32": "2:25: #d.unit must hold immutable data",
    "%n = d.negate %p : !d.poly<-1>": "2:22: !d.poly is invalid: a degree cannot be negative",
    "%n = d.negate %p : !d.pair<f32>": "2:22: !d.pair is invalid: it takes 2 parameters, not 1",
    "%n = d.negate %p : !d.poly<3>": "%p has the type !d.poly<4>, but is used as !d.poly<3>",
    "%n = d.negate %y : i32": "2:17: %y is used here, but is not defined",
    "%n = d.negate x : i32": "2:17: the name of a value starts with %: write %x",
    "%n = d.negate %x {forget} : i32": "2:3: Negate.parse must return an op, but returned None",
    '%n = d.negate %x {a = dense<"1"> : tensor<i8>} : i32': ": a string in a constant must start with 0x",
    "%n = d.constant [1] => i32": "Its assembly format is: $value attr-dict `->` type($result)",
    '%n = "d.isolate"(%x) : (i32) -> i32': "2:3: d.isolate is invalid",
    "%n = d.isolate %x { d.return %x : i32 }": "it uses %x, which is not visible here",
    '%n = d.isolate %x { "d.mute"() : () -> () }': "its body must end in a terminator",
    "d.call @nobody() : () -> ()": "2:3: d.call is invalid: there is no @nobody",
}


@pytest.mark.parametrize(("line", "message"), MISTAKES.items(), ids=list(MISTAKES))
def test_a_mistake_is_explained(line, message):
    error = refusal(in_function(line))
    assert message in str(error)
    assert error.__cause__ is None


def test_a_symbol_is_defined_once():
    assert "the symbol @f is already defined" in str(refusal("d.func @f() { d.return }\n" * 2))


@pytest.mark.parametrize(
    ("attribute", "message", "cause"),
    [
        ("crash", "2:3: Negate.parse raised AttributeError: ", AttributeError),
        ("a = #d.unit<kg>", "2:3: Unit.parse_parameter raised KeyError: 'kg'", KeyError),
    ],
)
def test_an_exception_in_parse_is_reported_with_its_cause(attribute, message, cause):
    error = refusal(f"d.func @f(%x: i32) {{\n  %n = d.negate %x {{{attribute}}} : i32\n  d.return\n}}")
    assert message in str(error)
    assert "of test_user_dialects.py" in str(error)
    assert type(error.__cause__) is cause


def test_an_op_is_not_blamed_for_the_ops_inside_it():
    error = refusal("d.func @f() {\n  %c = arith.constant dense<1> : tensor<2xcomplex<f32>>\n  d.return\n}")
    assert "Function.parse" not in str(error)


def test_an_exception_in_print_is_reported_with_its_cause():
    module = mlirnb.parse(in_function("%n = d.negate %x {unprintable} : i32"))
    message = r"d\.negate at <text>:2:3 cannot be printed: Negate\.print raised AttributeError"
    for show in (str, lambda module: module.trace("cse")):
        with pytest.raises(mlirnb.Error, match=message) as caught:
            show(module)
        assert type(caught.value.__cause__) is AttributeError


def test_a_function_op_of_another_dialect_must_be_lowered_to_run():
    module = mlirnb.parse(
        '"toy.func"() ({ ^entry: "toy.return"() : () -> () }) {function_type = () -> ()} : () -> ()'
    )
    with pytest.raises(mlirnb.RunError, match=r"lower its toy\.func to one first"):
        module.run()
