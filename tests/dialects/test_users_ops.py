"""A user's ops are treated by their traits, verified in full, and described by their docstrings."""

from types import SimpleNamespace

import pytest
from xdsl import irdl, traits
from xdsl.dialects import func, scf
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.interfaces import ConditionallySpeculatableInterface, HasFolderInterface
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.utils.exceptions import VerifyException

import mlirnb
from mlirnb.analysis.effects import effect_of
from mlirnb.display.highlight import highlight
from mlirnb.glossary import describe_op, describe_type
from mlirnb.ir import registry
from mlirnb.ir.elements import constant_of
from mlirnb.ir.traits import has_trait

from helpers.common import function, op_counts, reasons

TRAITS = {
    "pure": [traits.Pure(), traits.Commutative()],
    "idle": [traits.NoMemoryEffect()],
    "read": [traits.MemoryReadEffect()],
    "write": [traits.MemoryWriteEffect()],
    "update": [traits.MemoryReadEffect(), traits.MemoryWriteEffect()],
    "allocate": [traits.MemoryAllocEffect()],
    "free": [traits.MemoryFreeEffect()],
    "safe_read": [traits.MemoryReadEffect(), traits.AlwaysSpeculatable()],
    "scope": [traits.RecursiveMemoryEffect(), traits.RecursivelySpeculatable()],
    "end": [traits.IsTerminator(), traits.Pure()],
    "unknown": [],
    "constant": [traits.Pure(), traits.ConstantLike()],
    "same": [traits.SameOperandsAndResultType()],
    "in_loop": [traits.HasParent(scf.ForOp)],
}


def with_traits(name, given):
    fields = {
        "inputs": irdl.var_operand_def(),
        "outputs": irdl.var_result_def(),
        "bodies": irdl.var_region_def(),
    }
    fields |= {"name": f"mint.{name}", "traits": irdl.traits_def(*given)}
    return irdl.irdl_op_definition(type(name, (irdl.IRDLOperation,), fields))


def define(sentence="Makes a <b>coin</b>\n    of a number.\n\n    More."):
    @irdl.irdl_attr_definition
    class Coin(ParametrizedAttribute, TypeAttribute):
        __doc__ = f"What this gives: {sentence}"
        name = "mint.coin"

    @irdl.irdl_op_definition
    class Strike(irdl.IRDLOperation):
        __doc__ = sentence
        name, assembly_format = "mint.strike", "$number attr-dict"
        number, coin = irdl.operand_def(i32), irdl.result_def(Coin())
        year = irdl.opt_prop_def(IntegerAttr.constr(i32))
        irdl_options = (irdl.ParsePropInAttrDict(),)

        def verify_(self):
            if self.year is not None and self.year.value.data < 0:
                raise VerifyException("no coin is that old")
            if self.year is not None and self.year.value.data == 0:
                print(misspelt)  # noqa: F821

    @irdl.irdl_op_definition
    class Melt(irdl.IRDLOperation):
        name, assembly_format = "mint.melt", "$coin attr-dict"
        coin = irdl.operand_def(Coin())

    @irdl.irdl_op_definition
    class Share(irdl.IRDLOperation, ConditionallySpeculatableInterface):
        name, traits = "mint.share", irdl.traits_def(TRAITS["idle"][0])
        among, each = irdl.operand_def(i32), irdl.result_def(i32)

        def is_speculatable(self):
            return constant_of(self.among) is not None

    @irdl.irdl_op_definition
    class Dozen(irdl.IRDLOperation, HasFolderInterface):
        name, traits = "mint.dozen", irdl.traits_def(*TRAITS["constant"])
        number = irdl.result_def(i32)

        def fold(self):
            return [IntegerAttr(12, i32)]

    ops = [Strike, Melt, Share, Dozen, *(with_traits(name, given) for name, given in TRAITS.items())]
    mlirnb.register_dialect(Dialect("mint", ops, [Coin]))
    return SimpleNamespace(ops=ops, Coin=Coin, Strike=Strike, Melt=Melt)


@pytest.fixture(autouse=True)
def mint(monkeypatch):
    for table in ("_BY_NAME", "_BY_OP_TYPE", "_OP_TYPES"):
        monkeypatch.setattr(registry, table, dict(getattr(registry, table)))
    return define()


def holding(body):
    return function("(%x: i32, %n: index)", f"{body}\nreturn")


def first(module, name):
    return next(op for op in module.op.walk() if op.name == name)


def scope(inner):
    return f'%r = "mint.scope"() ({{\n"mint.{inner}"() : () -> ()\n"mint.end"() : () -> ()\n}}) : () -> i32'


@pytest.mark.parametrize(
    ("name", "effect", "after_dce", "after_cse"),
    [
        ("pure", "none", 0, 1),
        ("idle", "none", 0, 1),
        ("read", "reads", 0, 2),
        ("allocate", "allocates", 0, 2),
        ("write", "writes", 2, 2),
        ("update", "writes", 2, 2),
        ("free", "writes", 2, 2),
        ("unknown", "writes", 2, 2),
    ],
)
def test_effects(name, effect, after_dce, after_cse):
    twice = "\n".join(f'%{value} = "mint.{name}"(%x) : (i32) -> !mint.coin' for value in "ab")
    unused, used = holding(twice), holding(f"{twice}\nmint.melt %a\nmint.melt %b")
    assert effect_of(first(unused, f"mint.{name}")) == effect
    assert op_counts(unused.apply("dce"))[f"mint.{name}"] == after_dce
    assert op_counts(used.apply("cse"))[f"mint.{name}"] == after_cse


@pytest.mark.parametrize(("inner", "left"), [("idle", 0), ("read", 0), ("write", 1)])
def test_an_op_with_a_region_has_the_effects_of_what_it_holds(inner, left):
    assert op_counts(holding(scope(inner)).apply("dce"))["mint.scope"] == left


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('%r = "mint.pure"(%x) : (i32) -> !mint.coin', None),
        ('%r = "mint.pure"(%x) : (i32) -> tensor<?xf32>', None),
        ('%r = "mint.constant"() {value = "gold"} : () -> !mint.coin', None),
        ('%r = "mint.share"(%c) : (i32) -> i32', None),
        (scope("pure"), None),
        ('%r = "mint.share"(%x) : (i32) -> i32', "its is_speculatable says that it may fail"),
        ('%r = "mint.idle"(%x) : (i32) -> i32', "it may fail for some operands"),
        ('%r = "mint.safe_read"(%x) : (i32) -> i32', "it may touch memory"),
        (scope("write"), "it may touch memory"),
        ("%r = llvm.sdiv %x, %x : i32", "its divisor %x may be zero"),
    ],
)
def test_licm(body, reason):
    trace = holding(f"%c = arith.constant 2 : i32\nscf.for %i = %n to %n step %n {{\n{body}\n}}").trace(
        "licm"
    )
    is_hoisted = len(first(trace.result, "scf.for").body.ops) == 1
    assert is_hoisted == (reason is None)
    assert is_hoisted or any(reason in text for text in reasons(trace))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ('"mint.constant"() {value = 5 : i32, note = 1} : () -> i32', 5),
        ('"mint.constant"() {cents = 2.5} : () -> !mint.coin', 2.5),
        ('"mint.constant"() {value = dense<[1, 2]> : tensor<2xi8>} : () -> tensor<*xi8>', [1, 2]),
        ('"mint.dozen"() : () -> i32', 12),
        ('"mint.constant"() {value = "five"} : () -> i32', None),
        ('"mint.constant"() {value = 5.5} : () -> i32', None),
        ('"mint.constant"() {value = 5 : i32} : () -> tensor<2xi32>', None),
        ('"mint.constant"() {low = 1 : i32, high = 2 : i32} : () -> i32', None),
        ('"mint.pure"() {value = 5 : i32} : () -> i32', None),
    ],
)
def test_the_number_in_a_constant(text, number):
    array = constant_of(first(holding(f"%r = {text}"), "func.func").body.ops.first.results[0])
    assert (None if array is None else array.tolist()) == number


def test_a_constant_is_folded_into_ours():
    module = function(
        "() -> i32", '%d = "mint.dozen"() : () -> i32\n%r = arith.muli %d, %d : i32\nreturn %r : i32'
    )
    assert module.apply("canonicalize").run() == 144


def test_commutativity():
    module = holding('"mint.pure"() : () -> ()\n"mint.idle"() : () -> ()')
    assert [has_trait(first(module, f"mint.{name}"), traits.Commutative) for name in ("pure", "idle")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('"mint.melt"(%x) : (i32) -> ()', r"operand 'coin' at position 0 does not verify:\s+Expected .*coin but got i32"),
        ('"mint.melt"() : () -> ()', "Expected 1 operand"),
        ('%r = "mint.strike"(%x) : (i32) -> i32', "result 'coin' at position 0"),
        ("%r = mint.strike %x {year = 1.0}", "the rule of its property 'year'"),
        ('%r = "mint.strike"(%x) <{age = 1}> : (i32) -> !mint.coin', "property 'age' is not defined"),
        ("%r = mint.strike %x {year = -1 : i32}", "mint.strike is invalid: no coin is that old\n"),
        ('%r = "mint.same"(%x) : (i32) -> f32', "same type .* its trait SameOperandsAndResultType"),
        ('"mint.in_loop"() : () -> ()', "expects parent op 'scf.for' .* its trait HasParent"),
        ('"mint.end"() : () -> ()', "mint.end is invalid: it must be the last op of its block"),
        ('"mint.scope"() ({\n"mint.pure"() : () -> ()\n}) : () -> ()', "its body must end in a terminator"),
        (
            "%r = mint.strike %x {year = 0 : i32}",
            r"could not be verified: its verify_ raised NameError: name 'misspelt' .* line \d+ of test_users_ops.py",
        ),
    ],
)  # fmt: skip
def test_a_broken_rule_is_named(body, message):
    with pytest.raises(mlirnb.ParseError, match=message) as caught:
        holding(body)
    assert "Two different classes" not in str(caught.value)


NAMESAKES = r"Two different classes are named mint\.coin, as happens when the cell"


def test_a_new_op_on_a_value_of_the_old_type(mint):
    old, new = holding("%c = mint.strike %x\nmint.melt %c"), define()

    @mlirnb.pattern
    def melt_anew(op: func.ReturnOp, rewriter):
        coin = op.prev_op.operands[0]
        rewriter.replace(op.prev_op, new.Melt.create(operands=[coin]))

    with pytest.raises(mlirnb.PassError, match=NAMESAKES):
        old.apply(melt_anew)


def test_old_ops_with_a_new_type(mint):
    mlirnb.register_dialect(Dialect("mint", mint.ops, [define().Coin]))
    with pytest.raises(mlirnb.ParseError, match=NAMESAKES):
        function("(%c: !mint.coin)", '"mint.melt"(%c) : (!mint.coin) -> ()\nreturn')


def test_a_docstring_is_the_sentence_until_the_dialect_is_replaced():
    assert describe_op("mint.strike") == "Makes a <b>coin</b> of a number."
    assert describe_type("!mint.coin") == "What this gives: Makes a <b>coin</b> of a number."
    assert 'title="Makes a &lt;b&gt;coin&lt;/b&gt; of a number."' in highlight("%c = mint.strike %x")
    assert describe_op("mint.melt").startswith("This op belongs to the dialect mint.")
    define("Stamps it.")
    assert describe_op('"mint.strike"') == "Stamps it."
    assert describe_type("!mint.coin") == "What this gives: Stamps it."
