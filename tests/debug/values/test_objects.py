"""Values of a user's own type are Python objects. Only an array of numbers is measured."""

import numpy as np
import pytest
from xdsl.dialects.builtin import TensorType, i32
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import IRDLOperation, irdl_attr_definition, irdl_op_definition, operand_def, result_def

import mlirnb
from mlirnb.display.scenes import Scenes

from helpers.cash import define

ROW = TensorType(i32, [3])


@irdl_attr_definition
class BoxType(ParametrizedAttribute, TypeAttribute):
    name = "parcel.box"


@irdl_op_definition
class PackOp(IRDLOperation):
    name = "parcel.pack"
    number = operand_def(i32)
    box = result_def(BoxType)


@irdl_op_definition
class WeighOp(IRDLOperation):
    name = "parcel.weigh"
    box = operand_def(BoxType)
    weight = result_def(i32)


class Loud:
    def __repr__(self):
        return "<b>" + "loud " * 1000


OBJECTS = [{"<k>": [1, [2]]}, None, Loud(), "text", [1, [2]], np.array([1j, 2]), {1, 2}]

mlirnb.register_dialect(Dialect("parcel", [PackOp, WeighOp], [BoxType]))
mlirnb.semantics("parcel.pack")(lambda op, number: OBJECTS[int(number)])
mlirnb.semantics("parcel.weigh")(lambda op, box: np.int32(len(repr(box))))

MODULE = mlirnb.parse("""func.func @main(%n: i32) -> (!parcel.box, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %same = arith.addi %n, %zero : i32
  %box = "parcel.pack"(%same) : (i32) -> !parcel.box
  %weight = "parcel.weigh"(%box) : (!parcel.box) -> i32
  scf.for %i = %zero to %n step %one : i32 {
    %each = "parcel.pack"(%i) : (i32) -> !parcel.box
  }
  return %box, %weight : !parcel.box, i32
}""")


@pytest.mark.parametrize("number", range(len(OBJECTS)))
def test_a_run_keeps_the_object_itself(number):
    values = MODULE.values(number)
    assert values["%box"] is OBJECTS[number]
    assert values["%weight"] == len(repr(OBJECTS[number]))
    assert values.first_nan is None
    assert next(row for row in values.table() if row.name == "%box")[3:6] == (None, None, None)
    assert "%box" in repr(values) and len(repr(values.show("%box"))) < 300


def test_objects_of_a_loop_are_stacked_and_escaped():
    values = MODULE.values(3)
    assert values["%each"].tolist() == OBJECTS[:3]
    assert repr(values.show("%each", 0)).endswith("\n{'<k>': [1, [2]]}")
    for html in values._repr_html_(), values.show("%each")._repr_html_():
        assert "&lt;k&gt;" in html and "&lt;b&gt;loud" in html
        assert "<k>" not in html and "<b>loud" not in html


def test_errors_leave_objects_unmatched():
    errors = MODULE.apply("canonicalize").errors(MODULE, 2)
    assert errors.unmatched["%box"] == "only numbers are compared"
    assert errors["%weight"].error == 0
    assert "only numbers are compared" in errors._repr_html_()


def test_a_click_shows_the_object_on_both_sides():
    trace = MODULE.trace("canonicalize")
    trace.debugger.verdict = mlirnb.Verdict("", "", arguments=[np.int32(0)])
    weave = trace.recording.weave
    pack = next(op for op in weave.ops_in(0) if op.op_type is PackOp)
    html = Scenes(trace.debugger).values(0, weave.numbers[pack])
    assert html.count("&lt;k&gt;") == 2 and "Only numbers are compared" in html


def test_an_array_is_measured_and_compared_across_a_conversion(private_registry):
    cash = define()
    mlirnb.semantics(cash.Add)(lambda op, lhs, rhs: lhs + rhs)
    mlirnb.register_conversion(
        "to-tensors", cash.patterns, cash.target, mlirnb.TypeConverter({cash.Amount: ROW})
    )
    module = mlirnb.parse(
        "func.func @main(%a: !cash.amount) -> !cash.amount { %r = cash.add %a, %a  return %r : !cash.amount }"
    )
    amounts = np.int32([1, 2, 6])
    assert next(row for row in module.values(amounts).table() if row.name == "%r")[3:6] == (2, 12, 6)
    assert module.apply("to-tensors").errors(module, amounts)["%r"].error == 0
