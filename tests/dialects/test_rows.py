"""Each of our ops has one row, and comes in through the registry."""

import pytest
from xdsl.dialects import arith
from xdsl.traits import Commutative, ConstantLike, IsTerminator, NoMemoryEffect

from mlirnb.dialects import CONSTANT_OPS, op_type, tosa
from mlirnb.dialects.arith import COMBINING_OPS
from mlirnb.dialects.common.combining import vector_kind
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.registry import is_built_in, op_types, registration_of
from mlirnb.ir.traits import declared_with


def test_every_built_in_op_has_a_row_and_every_row_is_registered():
    built_in = {name: kind for name, kind in op_types().items() if is_built_in(kind.dialect_name())}
    assert built_in == {name: row.op_type for name, row in DECLARATIONS.items()}


def test_a_row_takes_xdsls_class_if_there_is_one():
    assert op_type("arith.addf") is arith.AddfOp
    assert op_type("tosa.reduce_sum") is tosa.ReduceSumOp
    assert registration_of(tosa.ReduceSumOp).lowering == "lower-tosa"


def test_rows_and_classes_agree_on_what_ends_a_block():
    by_class = {name for name, row in DECLARATIONS.items() if row.op_type.has_trait(IsTerminator)}
    assert set(declared_with(IsTerminator)) == by_class


def test_a_new_class_has_its_rows_traits():
    assert tosa.AddOp.has_trait(Commutative)
    assert not tosa.SubOp.has_trait(Commutative)
    assert op_type("index.constant").has_trait(ConstantLike)


@pytest.mark.parametrize("name", ["tensor.parallel_insert_slice", "tosa.while_loop", "linalg.map"])
def test_xdsl_is_not_told_that_it_may_erase(name):
    assert not op_type(name).has_trait(NoMemoryEffect)


def test_a_constant_holds_one_property():
    assert "tosa.const" in CONSTANT_OPS
    assert {len(DECLARATIONS[name].properties) for name in CONSTANT_OPS} == {1}


def test_the_ops_that_may_reduce_in_any_order():
    kinds = "add add mul mul and or xor minsi maxsi minui maxui minimumf maximumf minnumf maxnumf"
    assert sorted(vector_kind(name.removeprefix("arith.")) for name in COMBINING_OPS) == sorted(kinds.split())


def test_a_misspelt_tosa_class():
    with pytest.raises(AttributeError, match="no op class MatMulOp; did you mean MatmulOp"):
        tosa.MatMulOp  # noqa: B018
