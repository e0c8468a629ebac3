"""Passes, conversions, canonicalizations and lowerings that come with a user's dialect."""

import numpy as np
import pytest
from xdsl.dialects import arith
from xdsl.dialects import tosa as xdsl_tosa
from xdsl.dialects.builtin import f32, f64, i32, i64
from xdsl.interfaces import HasCanonicalizationPatternsInterface
from xdsl.ir import Dialect
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, result_def, traits_def
from xdsl.pattern_rewriter import RewritePattern, op_type_rewrite_pattern
from xdsl.traits import HasCanonicalizationPatternsTrait, Pure

import mlirnb
from mlirnb.ir.registry import op_type

from helpers import cash as cash_dialect
from helpers.common import function, op_counts, reasons

CAST = "builtin.unrealized_conversion_cast"
T = "!cash.amount"


@pytest.fixture
def cash():
    defined = cash_dialect.define()
    mlirnb.register_conversion("cash-to-arith", defined.patterns, defined.target, defined.types)
    return defined


def program(body, others=""):
    """Of two numbers, which `body` gets as the amounts %a and %b, and turns into %r."""
    return mlirnb.parse(f"""func.func @main(%x: i64, %y: i64) -> i64 {{
      %a = cash.of %x
      %b = cash.of %y
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      {body}
      %n = cash.cents %r
      return %n : i64
    }}
    {others}""")


LESS = "%less = cash.less %a, %b"
PROGRAMS = {
    "straight": (10, "%r = cash.add %a, %b"),
    "for": (
        24,
        f"""%r = scf.for %i = %c0 to %c3 step %c1 iter_args(%s = %a) -> {T} {{
          %t = cash.add %s, %b
          scf.yield %t : {T} }}""",
    ),
    "affine.for": (
        6,
        f"""%r, %q = affine.for %i = 0 to 1 iter_args(%s = %a, %u = %b) -> ({T}, {T}) {{
          %t = cash.add %s, %s
          affine.yield %t, %s : {T}, {T} }}""",
    ),
    "if": (7, f"{LESS} %r = scf.if %less -> {T} {{ scf.yield %b : {T} }} else {{ scf.yield %a : {T} }}"),
    "select": (3, f"{LESS} %r = arith.select %less, %a, %b : {T}"),
    "while": (
        12,
        f"""%r = scf.while (%s = %a) : ({T}) -> {T} {{
          %less = cash.less %s, %b
          scf.condition(%less) %s : {T}
        }} do {{ ^body(%s: {T}):
          %t = cash.add %s, %s
          scf.yield %t : {T} }}""",
    ),
    "blocks": (
        14,
        f"""{LESS}
        cf.cond_br %less, ^double(%b : {T}), ^end(%a : {T})
        ^double(%s: {T}): %t = cash.add %s, %s
        cf.br ^end(%t : {T})
        ^end(%r: {T}):""",
    ),
    "own region": (
        24,
        f"""%r = cash.thrice %a {{ ^body(%s: {T}):
          %t = cash.add %s, %b
          cash.yield %t }}""",
    ),
    "recursion": (
        12,
        f"%r = call @past(%a, %b) : ({T}, {T}) -> {T}",
        f"""func.func private @past(%a: {T}, %b: {T}) -> {T} {{
          {LESS}
          %r = scf.if %less -> {T} {{
            %twice = cash.add %a, %a
            %s = func.call @past(%twice, %b) : ({T}, {T}) -> {T}
            scf.yield %s : {T}
          }} else {{ scf.yield %a : {T} }}
          return %r : {T} }}""",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_state_of_a_conversion_reads_back_and_runs(cash, name, upstream):
    expected, *texts = PROGRAMS[name]
    trace = program(*texts).trace("cash-to-arith")
    assert "cash" not in str(trace.result) and CAST not in op_counts(trace.result)
    for state in (trace[0].before, *(step.after for step in trace)):
        assert state.run(3, 7) == mlirnb.parse(str(state)).run(3, 7) == expected
    assert trace.result.compile()(3, 7) == expected
    assert trace.result.apply(mlirnb.external("canonicalize", tool=upstream.OPT)).run(3, 7) == expected


def test_signatures_are_converted_and_values_keep_their_names(cash):
    module = mlirnb.parse(f"""func.func private @tax({T}) -> {T}
    func.func @main(%price: {T}) -> {T} {{
      %tax = call @tax(%price) : ({T}) -> {T}
      %total = cash.add %price, %tax
      return %total : {T}
    }}""")
    lowered = module.apply("cash-to-arith")
    assert "@tax(i64) -> i64" in str(lowered) and "@main(%price: i64) -> i64" in str(lowered)
    assert "%total = arith.addi %price, %tax" in str(lowered)
    assert lowered.run(100, library={"tax": lambda price: price // 5}) == 120


def test_a_function_that_is_used_as_a_value_is_named(cash):
    module = mlirnb.parse(f"""func.func @f(%a: {T}) -> {T} {{ return %a : {T} }}
    func.func @main() {{ %f = func.constant @f : ({T}) -> {T}  return }}""")
    with pytest.raises(mlirnb.PassError, match=r"func.constant.*uses the function as a value"):
        module.apply("cash-to-arith")


def test_a_partial_conversion_leaves_casts_that_run(cash):
    target = mlirnb.ConversionTarget(illegal=["cash"], legal=[cash.Add])
    mlirnb.register_conversion("all-but-add", cash.patterns, target, cash.types)
    lowered = program(PROGRAMS["for"][1]).apply("all-but-add")
    assert (op_counts(lowered)["cash.add"], op_counts(lowered)[CAST]) == (1, 3)
    assert lowered.run(3, 7) == lowered.apply("optimize").compile()(3, 7) == 24
    assert CAST not in op_counts(lowered.apply("cash-to-arith"))


def test_a_full_conversion_fails_on_what_is_not_legal(cash):
    target = mlirnb.ConversionTarget(legal=["arith", "func"])
    mlirnb.register_conversion("full", cash.patterns, target, cash.types, full=True)
    assert program("%r = cash.add %a, %b").apply("full").run(1, 2) == 3
    with pytest.raises(mlirnb.PassError, match=r"could not convert 2 ops:\n.*scf.for"):
        program(PROGRAMS["for"][1]).apply("full")


def test_a_pattern_may_look_at_its_adaptor_and_decline(cash):
    @mlirnb.pattern
    def hesitate(op: cash.Add, adaptor, rewriter):
        raise mlirnb.NoMatch(f"not for {adaptor.lhs.type}")

    mlirnb.register_conversion(
        "hesitant", [hesitate], mlirnb.ConversionTarget(illegal="cash.add"), cash.types
    )
    trace = program("%r = cash.add %a, %b").trace("hesitant")
    assert len(trace) == 0 and "hesitate declined: not for i64" in str(trace.error)


def test_a_cast_can_be_a_real_op():
    @mlirnb.pattern
    def narrow_add(op: arith.AddfOp, adaptor, rewriter):
        rewriter.replace(op, arith.AddfOp(adaptor.lhs, adaptor.rhs))

    def materialize(value, type_):
        return (arith.TruncFOp if type_ == f32 else arith.ExtFOp)(value, type_)

    types = mlirnb.TypeConverter({f64: f32}, materialize)
    target = mlirnb.ConversionTarget(legal=[types.is_legal])
    mlirnb.register_conversion("narrow", [narrow_add], target, types)
    body = "%s = arith.addf %x, %x : f64  %t = arith.addf %s, %x : f64  return %t : f64"
    trace = function("(%x: f64) -> f64", body).trace("narrow")
    assert [step.after.run(1.5) for step in trace] == [4.5] * 4
    assert "f64" not in str(trace.result)


def test_a_cast_can_be_an_op_of_the_dialect(cash):
    def materialize(value, type_):
        return (cash.Cents if type_ == i64 else cash.Of)(operands=[value], result_types=[type_])

    types = mlirnb.TypeConverter({cash.Amount: i64}, materialize)
    mlirnb.register_conversion("with-ops", cash.patterns, cash.target, types)
    trace = program(PROGRAMS["for"][1]).trace("with-ops")
    assert {step.after.run(3, 7) for step in trace} == {24} and "cash" not in str(trace.result)
    keeps_add = mlirnb.ConversionTarget(illegal=["cash"], legal=["cash.add"])
    mlirnb.register_conversion("needs-casts", cash.patterns, keeps_add, types)
    with pytest.raises(mlirnb.PassError, match=r"could not convert 3 ops:\n.*cash.of"):
        program("%r = cash.add %a, %b").apply("needs-casts")


def test_an_external_function_can_keep_its_types(cash):
    target = mlirnb.ConversionTarget(
        illegal=["cash"], legal=[lambda op: getattr(op, "is_declaration", False)]
    )
    mlirnb.register_conversion("keep-abi", cash.patterns, target, cash.types)
    lowered = program(f"%r = call @tax(%a) : ({T}) -> {T}", f"func.func private @tax({T}) -> {T}").apply(
        "keep-abi"
    )
    assert f"@tax({T}) -> {T}" in str(lowered)
    assert lowered.run(100, 0, library={"tax": lambda price: price // 5}) == 20


def test_the_explorer_offers_a_conversions_rewrites(cash):
    steps = program("%r = cash.add %a, %b").rewrites("cash-to-arith", at="%r")
    assert [(step.pattern, step.after.run(3, 7)) for step in steps] == [("lower_add", 10)]


@mlirnb.pattern
def scale_constant(op: arith.ConstantOp, rewriter, *, factor=2, up_to=100.0):
    number = int(mlirnb.match_constant(op.result))
    if number * factor > up_to:
        raise mlirnb.NoMatch("it would be too large")
    rewriter.replace(op, arith.ConstantOp.from_int_and_width(number * factor, i32))


THREE = "%c = arith.constant 3 : i32  return %c : i32"


@pytest.mark.parametrize(
    "greedy, options, expected", [(True, "", 96), (True, "{factor=3 up-to=3e1}", 27), (False, "", 6)]
)
def test_a_named_pass_and_its_options(greedy, options, expected):
    mlirnb.register_pass("scale", [scale_constant], greedy=greedy)
    trace = function("() -> i32", THREE).trace(f"scale{options},cse")
    assert (trace.result.run(), trace[0].pass_name) == (expected, "scale")


def test_a_pass_that_edits_behind_the_rewriter_fails():
    @mlirnb.pattern
    def meddle(op: arith.ConstantOp, rewriter):
        op.parent_op().attributes["seen"] = i32

    mlirnb.register_pass("meddling", [meddle])
    with pytest.raises(mlirnb.PassError, match=r"meddling changed func.func behind the rewriter's back"):
        function("() -> i32", THREE).apply("meddling")


def test_canonicalize_applies_a_dialects_patterns(cash):
    @mlirnb.pattern
    def cents_of(op: cash.Cents, rewriter):
        rewriter.replace_with(op, mlirnb.match_producer(op.amount, cash.Of).cents)

    module = function("(%x: i64) -> i64", "%a = cash.of %x  %n = cash.cents %a  return %n : i64")
    mlirnb.register_dialect(cash.dialect, canonicalizations=[cents_of])
    mlirnb.register_dialect(cash.dialect, lowering="cash-to-arith")
    assert "cash" not in str(module.apply("canonicalize"))
    cash_dialect.define()
    assert "cash" not in str(module.apply("canonicalize"))
    assert "cash.cents" in str(mlirnb.parse(str(module)).apply("canonicalize"))


def test_canonicalize_follows_xdsls_trait():
    class Remove(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            rewriter.replace(op, [], op.operands)

    class Patterns(HasCanonicalizationPatternsTrait):
        @classmethod
        def get_canonicalization_patterns(cls):
            return (Remove(),)

    @irdl_op_definition
    class Same(IRDLOperation):
        name, traits = "idle.same", traits_def(Pure(), Patterns())
        source, result = operand_def(), result_def()

    mlirnb.register_dialect(Dialect("idle", [Same]))
    module = function("(%x: i32) -> i32", '%y = "idle.same"(%x) : (i32) -> i32  return %y : i32')
    assert module.apply("canonicalize").run(5) == 5


def renaming(old, new):
    """A lowering from one dialect of cash to another."""

    @mlirnb.pattern(on=[f"{old}.of", f"{old}.cents", f"{old}.add"])
    def rename(op, adaptor, rewriter):
        result_types = [rewriter.types.convert(op.result.type)]
        kind = op_type(op.name.replace(old, new))
        rewriter.replace(op, kind.create(operands=adaptor.operands, result_types=result_types))

    return rename


def lower_to(old, new):
    types = mlirnb.TypeConverter({old.Amount: new.Amount()})
    name = f"{old.dialect.name}-to-{new.dialect.name}"
    mlirnb.register_conversion(name, [renaming(old.dialect.name, new.dialect.name)], old.target, types)
    mlirnb.register_dialect(old.dialect, lowering=name)


def test_compile_and_optimize_start_with_each_dialects_lowering(cash):
    coins = cash_dialect.define("coins")
    lower_to(cash, coins)
    mlirnb.register_conversion("coins-to-arith", coins.patterns, coins.target, coins.types)
    mlirnb.register_dialect(coins.dialect, lowering=["coins-to-arith", "optimize"])
    module = program(PROGRAMS["for"][1])
    trace = module.trace("optimize")
    assert list(dict.fromkeys(step.pass_name for step in trace))[:2] == ["cash-to-coins", "coins-to-arith"]
    assert trace.result.run(3, 7) == 24 and "amount" not in str(trace.result)
    kernel = module.compile()
    assert kernel(3, 7) == 24 and "cash_add" not in kernel.source


def test_dialects_that_lower_to_each_other(cash):
    lower_to(cash, coins := cash_dialect.define("coins"))
    lower_to(coins, cash)
    with pytest.raises(mlirnb.PassError, match="lower to each other"):
        program("%r = cash.add %a, %b").compile()


def test_a_wrong_lowering_fails_only_the_modules_that_need_it(cash):
    mlirnb.register_dialect(cash.dialect, lowering="cash-to-arithh")
    assert function("() -> i32", THREE).trace("optimize").result.run() == 3
    with pytest.raises(mlirnb.PassError, match=r"lowering of the dialect cash.*did you mean cash-to-arith"):
        program("%r = cash.add %a, %b").compile()


def test_a_pattern_for_another_class_of_the_op_is_never_silent(cash):
    old = program("%r = cash.add %a, %b")
    again = cash_dialect.define()
    with pytest.raises(mlirnb.PassError, match="run the cell that defines the pattern again"):
        mlirnb.parse(str(old)).apply("cash-to-arith")
    mlirnb.register_conversion("cash-to-arith", again.patterns, again.target, again.types)
    with pytest.raises(mlirnb.PassError, match="the module was read before cash was last registered"):
        old.apply("cash-to-arith")

    class InXdslsStyle(RewritePattern):
        @op_type_rewrite_pattern
        def match_and_rewrite(self, op: cash.Add, rewriter):
            rewriter.replace(op, [], [op.lhs])

    assert old.apply(InXdslsStyle()).run(3, 7) == 3
    with pytest.raises(mlirnb.PassError, match="run the cell that defines the pattern again"):
        mlirnb.parse(str(old)).apply(InXdslsStyle())

    @mlirnb.pattern(on=["tosa.add"])
    def making_xdsls_class(op, rewriter):
        rewriter.replace(op, xdsl_tosa.SubOp.create(operands=op.operands, result_types=op.result_types))

    with pytest.raises(mlirnb.PassError, match="it has xDSL's class"):
        mlirnb.examples.add().apply(making_xdsls_class)

    @mlirnb.pattern
    def for_xdsls_class(op: xdsl_tosa.AddOp, rewriter): ...

    with pytest.raises(mlirnb.PassError, match="written for xDSL's class"):
        mlirnb.examples.add().apply(for_xdsls_class)

    @irdl_op_definition
    class Stray(IRDLOperation):
        name = "stray.op"

    @mlirnb.pattern
    def for_a_stray(op: Stray, rewriter): ...

    with pytest.raises(mlirnb.PassError, match=r"Give stray to mlirnb.register_dialect"):
        function("()", '"stray.op"() : () -> ()  return').apply(for_a_stray)


def test_a_pattern_by_name_outlives_its_dialects_cell(cash):
    @mlirnb.pattern(on=["cash.add"])
    def drop_the_second(op, rewriter):
        rewriter.replace_with(op, op.lhs)

    cash_dialect.define()
    assert program("%r = cash.add %a, %b").apply(drop_the_second).run(3, 7) == 3


def test_an_adaptor_needs_a_conversion(cash):
    trace = program("%r = cash.add %a, %b").trace(cash.patterns)
    assert "must be given to mlirnb.register_conversion" in str(trace.error) and not reasons(trace)


@pytest.mark.parametrize(
    "mistake, words",
    [
        (lambda c: mlirnb.register_pass("cse", []), "one of mlirnb's own passes"),
        (lambda c: mlirnb.register_pass("optimize", []), "one of mlirnb's own passes"),
        (lambda c: mlirnb.register_pass("a,b", []), "letters, digits and dashes"),
        (lambda c: mlirnb.register_pass("a", [len]), "is @mlirnb.pattern missing"),
        (lambda c: mlirnb.register_conversion("a", [], ["cash"]), "must be a mlirnb.ConversionTarget"),
        (lambda c: mlirnb.register_conversion("a", [], c.target, {c.Amount: i64}), "mlirnb.TypeConverter"),
        (lambda c: mlirnb.ConversionTarget(illegal=["cassh"]), "did you mean cash"),
        (lambda c: mlirnb.ConversionTarget(illegal=["cash"], legal=[c.dialect]), "both legal and illegal"),
        (lambda c: mlirnb.ConversionTarget(illegal=[c.Amount]), "lists dialects, ops and functions"),
        (lambda c: mlirnb.TypeConverter({c.Add: i64}), "converts types"),
        (lambda c: mlirnb.TypeConverter({c.Amount: "i64"}), "becomes a type"),
        (lambda c: mlirnb.TypeConverter({c.Amount: lambda _: np.int64}).convert(c.Amount()), "not a type"),
        (lambda c: mlirnb.TypeConverter({i32: i64, i64: f64}).convert(i32), "use two conversions"),
        (lambda c: mlirnb.examples.add().apply("lower-dialects{skip=tossa}"), "did you mean tosa"),
        (lambda c: mlirnb.register_dialect([c.Add]), "takes an xDSL Dialect"),
        (lambda c: mlirnb.register_dialect(Dialect("math")), "one of mlirnb's own dialects"),
        (lambda c: mlirnb.register_dialect(Dialect("my-dialect")), "one word"),
        (lambda c: mlirnb.register_dialect(Dialect("money", [c.Add])), 'must start with "money."'),
        (lambda c: mlirnb.register_dialect(Dialect("cash", [c.Amount])), "is among the ops of cash"),
        (lambda c: mlirnb.register_dialect(Dialect("cash", [c.Add, c.Add])), "two ops named cash.add"),
        (
            lambda c: mlirnb.register_dialect(Dialect("x", [type("Op", (IRDLOperation,), {"name": "x.op"})])),
            "lacks the decorator @irdl_op_definition",
        ),
        (lambda c: mlirnb.register_dialect(c.dialect, canonicalizations=[len]), "made with @mlirnb.pattern"),
    ],
)
def test_a_mistake_in_registering_is_named_and_changes_nothing(cash, mistake, words):
    with pytest.raises((mlirnb.Error, TypeError), match=words):
        mistake(cash)
    assert program("%r = cash.add %a, %b").apply("canonicalize,cash-to-arith").run(3, 7) == 10


def test_canonicalize_applies_the_patterns_of_xdsls_interface(private_registry):
    class Drop(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            rewriter.replace(op, [], op.operands)

    @irdl_op_definition
    class Same(IRDLOperation, HasCanonicalizationPatternsInterface):
        name, assembly_format = "idle.same", "$number attr-dict"
        number, result = operand_def(i32), result_def(i32)

        @classmethod
        def get_canonicalization_patterns(cls):
            return (Drop(),)

    mlirnb.register_dialect(Dialect("idle", [Same]))
    module = mlirnb.parse("func.func @main(%x: i32) -> i32 { %y = idle.same %x  return %y : i32 }")
    assert module.apply("canonicalize").run(7) == 7


def test_the_rewrites_of_a_conversion_are_listed(cash):
    steps = program("%r = cash.add %a, %b").rewrites("cash-to-arith")
    assert [step.pattern for step in steps] == [
        "lower_wrapper",
        "lower_wrapper",
        "lower_add",
        "lower_wrapper",
    ]
    assert {step.after.run(3, 4) for step in steps} == {7}


def with_add_lowered_by(cash, lower):
    patterns = [mlirnb.pattern(on=["cash.add"])(lower), cash.patterns[0]]
    mlirnb.register_conversion("mine", patterns, cash.target, cash.types)
    return program("%r = cash.add %a, %b").apply("mine")


def test_the_adaptor_may_have_any_name_and_an_op_stands_for_its_result(cash):
    def lower(op, operands, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, b.insert(arith.AddiOp(operands.lhs, operands.rhs)))

    assert with_add_lowered_by(cash, lower).run(3, 4) == 7
    with pytest.raises(TypeError, match=r"\(op, adaptor, rewriter\), not \(op, rewriter, adaptor\)"):
        mlirnb.pattern(lambda op, rewriter, adaptor: None)


MISTAKES = {
    "one of i64, not of i32": lambda op, x, b: b.replace_op(op, x.to(i32)),
    "a value of the IR, not Term": lambda op, x, b: b.rewriter.replace_with(op, x),
    "the op to replace comes first": lambda op, x, b: b.replace_op(x),
    "arith.addi was never inserted": lambda op, x, b: b.replace_op(op, arith.AddiOp(x.value, x.value)),
    "takes the rewriter of a pattern": lambda op, x, b: mlirnb.Builder(op),
    "forget to replace it": lambda op, x, b: x + x,
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_in_replacing_is_named(cash, message):
    def lower(op, adaptor, rewriter):
        b = mlirnb.Builder(rewriter)
        MISTAKES[message](op, b.term(adaptor.lhs), b)

    with pytest.raises(mlirnb.PassError, match=message):
        with_add_lowered_by(cash, lower)
