"""A user's dialect, whose ops mean what each test says."""

from types import SimpleNamespace

from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.traits import IsTerminator, Pure

import mlirnb


def _variadic(op_name, *op_traits):
    @irdl_op_definition
    class Variadic(IRDLOperation):
        name, traits = op_name, traits_def(*op_traits)
        inputs, outputs = var_operand_def(), var_result_def()

    return Variadic


def define():
    """Called again, it does what rerunning a cell does."""

    @irdl_attr_definition
    class Thing(ParametrizedAttribute, TypeAttribute):
        name = "own.thing"

    @irdl_op_definition
    class Unary(IRDLOperation):
        name, traits = "own.unary", traits_def(Pure())
        number, result = operand_def(), result_def()

    @irdl_op_definition
    class WithRegion(IRDLOperation):
        name = "own.region"
        inputs, outputs, body = var_operand_def(), var_result_def(), region_def()

    ops = {
        "Op": _variadic("own.op", Pure()),
        "Effect": _variadic("own.effect"),
        "Never": _variadic("own.never"),
        "Yield": _variadic("own.yield", IsTerminator()),
        "Unary": Unary,
        "WithRegion": WithRegion,
    }
    mlirnb.register_dialect(Dialect("own", list(ops.values()), [Thing]))
    return SimpleNamespace(Thing=Thing, **ops)


def one_op(inputs, outputs, name="own.op"):
    """A function that holds nothing else. The op is on line 2."""
    operands = ", ".join(f"%x{i}" for i in range(len(inputs)))
    parameters = ", ".join(f"%x{i}: {type_}" for i, type_ in enumerate(inputs))
    results, types = ", ".join(f"%y{i}" for i in range(len(outputs))), ", ".join(outputs)
    op = f'"{name}"({operands}) : ({", ".join(inputs)}) -> ({types})'
    body = f"{results} = {op}\n return {results} : {types}" if outputs else f"{op}\n return"
    return mlirnb.parse(f"func.func @main({parameters}) -> ({types}) {{\n{body}\n}}")
