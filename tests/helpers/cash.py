"""A user's dialect of whole amounts of money, whose values are plain Python integers."""

from types import SimpleNamespace

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
)
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect

import mlirnb


def define(name="cash"):
    """Each call makes new classes, as rerunning a cell does."""
    prefix = name

    @irdl_attr_definition
    class Amount(ParametrizedAttribute, TypeAttribute):
        name = f"{prefix}.amount"

    @irdl_op_definition
    class Of(IRDLOperation):
        name, traits, assembly_format = f"{prefix}.of", traits_def(Pure()), "$cents attr-dict"
        cents, result = operand_def(i64), result_def(Amount())

    @irdl_op_definition
    class Cents(IRDLOperation):
        name, traits, assembly_format = f"{prefix}.cents", traits_def(Pure()), "$amount attr-dict"
        amount, result = operand_def(Amount()), result_def(i64)

    @irdl_op_definition
    class Add(IRDLOperation):
        name, traits, assembly_format = f"{prefix}.add", traits_def(Pure()), "$lhs `,` $rhs attr-dict"
        lhs, rhs, result = operand_def(Amount()), operand_def(Amount()), result_def(Amount())

    @irdl_op_definition
    class Less(IRDLOperation):
        name, traits, assembly_format = f"{prefix}.less", traits_def(Pure()), "$lhs `,` $rhs attr-dict"
        lhs, rhs, result = operand_def(Amount()), operand_def(Amount()), result_def(i1)

    @irdl_op_definition
    class Thrice(IRDLOperation):
        name, traits = f"{prefix}.thrice", traits_def(RecursiveMemoryEffect())
        assembly_format = "$start $body attr-dict"
        start, result, body = operand_def(Amount()), result_def(Amount()), region_def("single_block")

    @irdl_op_definition
    class Yield(IRDLOperation):
        name, traits, assembly_format = f"{prefix}.yield", traits_def(IsTerminator()), "$amount attr-dict"
        amount = operand_def(Amount())

    dialect = Dialect(name, [Of, Cents, Add, Less, Thrice, Yield], [Amount])
    mlirnb.register_dialect(dialect)
    mlirnb.semantics(Of, Cents)(lambda op, cents: int(cents))
    mlirnb.semantics(Add)(lambda op, lhs, rhs: (int(lhs) + int(rhs) + 2**63) % 2**64 - 2**63)
    mlirnb.semantics(Less)(lambda op, lhs, rhs: lhs < rhs)

    @mlirnb.semantics(Thrice)
    def thrice(op, amount, *, regions):
        for _ in range(3):
            (amount,) = regions[0](amount)
        return amount

    @mlirnb.pattern
    def lower_wrapper(op: Of | Cents, adaptor, rewriter):
        rewriter.replace_with(op, *adaptor.operands)

    @mlirnb.pattern
    def lower_add(op: Add, adaptor, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, b.term(adaptor.lhs) + adaptor.rhs)

    @mlirnb.pattern
    def lower_less(op: Less, adaptor, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, b.term(adaptor.lhs) < adaptor.rhs)

    @mlirnb.pattern
    def lower_thrice(op: Thrice, adaptor, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, *b.loop(0, 3, 1, lambda i, amount: b.inline(op.body, amount), [adaptor.start]))

    return SimpleNamespace(
        dialect=dialect,
        Amount=Amount,
        Of=Of,
        Cents=Cents,
        Add=Add,
        patterns=[lower_wrapper, lower_add, lower_less, lower_thrice],
        target=mlirnb.ConversionTarget(illegal=[name]),
        types=mlirnb.TypeConverter({Amount: i64}),
    )
