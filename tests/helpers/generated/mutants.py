"""Small random changes to a module, such as a faulty pattern would make. Many of them change nothing that matters."""

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.traits import IsTerminator

import mlirnb
from mlirnb.ir.labels import label_of, set_label
from mlirnb.ir.registry import op_type

ALIKE = [
    [f"arith.{name}" for name in names.split()]
    for names in (
        "addi subi muli",
        "andi ori xori maxsi maxui minsi minui",
        "divsi divui remsi remui floordivsi ceildivsi shrsi shrui",
        "addf subf mulf divf maximumf maxnumf minimumf",
        "extsi extui",
        "index_cast index_castui",
    )
]


def _visible(op):
    while op.parent is not None:
        yield from op.parent.args
        earlier = op
        while earlier := earlier.prev_op:
            yield from earlier.results
        op = op.parent_op()


def _other_operand(op, rng):
    position = rng.randrange(len(op.operands))
    old = op.operands[position]
    op.operands[position] = rng.choice([x for x in _visible(op) if x.type == old.type and x is not old])


def _swap_operands(op, rng):
    first, second = rng.sample(range(len(op.operands)), 2)
    op.operands[first], op.operands[second] = op.operands[second], op.operands[first]


def _other_constant(op, rng):
    old = op.properties["value"]
    if isinstance(old, FloatAttr):
        op.properties["value"] = FloatAttr(rng.choice([-old.value.data, 0.0, 1.0]), old.type)
    else:
        op.properties["value"] = IntegerAttr(old.value.data + rng.choice([-1, 1]), old.type)


def _other_op(op, rng):
    name = rng.choice(next(names for names in ALIKE if op.name in names))
    new = op_type(name).create(operands=op.operands, result_types=op.result_types)
    op.parent.insert_op_before(new, op)
    set_label(new.results[0], label_of(op.results[0]))
    op.results[0].replace_all_uses_with(new.results[0])
    op.parent.erase_op(op)


def _erase(op, rng):
    for result in op.results:
        result.replace_all_uses_with(rng.choice([x for x in op.operands if x.type == result.type]))
    op.parent.erase_op(op)


def _move_up(op, rng):
    target = rng.choice([op.prev_op, op.prev_op.prev_op, op.parent_op()])
    op.detach()
    target.parent.insert_op_before(op, target)


def _add_flag(op, rng):
    if "fastmath" in op.properties:
        op.properties["fastmath"] = arith.FastMathFlagsAttr([arith.FastMathFlag(rng.choice(["nsz", "nnan"]))])
    else:
        assert "overflowFlags" in op.properties
        op.properties["overflowFlags"] = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


CHANGES = [
    _other_operand,
    _other_operand,
    _swap_operands,
    _other_constant,
    _other_op,
    _erase,
    _move_up,
    _add_flag,
]


def mutant(module, rng):
    """`None` if no change that was tried gives valid IR."""
    for _ in range(60):
        root = module.op
        ops = [
            op for function in root.walk() if isinstance(function, func.FuncOp) for op in function.body.walk()
        ]
        op, change = rng.choice(ops), rng.choice(CHANGES)
        if op.has_trait(IsTerminator) and change in (_erase, _move_up):
            continue
        try:
            change(op, rng)
            changed = mlirnb.parse(str(mlirnb.Module(root)))
        except Exception:  # Most changes do not fit most ops, in many ways.
            continue
        if str(changed) != str(module):
            return changed
    return None
