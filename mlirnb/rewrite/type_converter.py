"""Which type takes the place of which in a conversion, and the casts that bridge the two on the way."""

from collections.abc import Callable, Mapping
from typing import Any, TypeGuard

from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr, UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue, TypeAttribute

from mlirnb.ir.labels import Label, label_of, set_label
from mlirnb.ir.names import defined_values
from mlirnb.support.errors import PassError

MATERIALIZED = "mlirnb.cast"
"""On an op that a type converter made in place of an `unrealized_conversion_cast`."""

Materialize = Callable[[SSAValue, Attribute], Operation]


def unrealized_cast(value: SSAValue, type_: Attribute) -> Operation:
    return UnrealizedConversionCastOp.get([value], [type_])


def is_cast(op: object) -> TypeGuard[Operation]:
    """Whether it only bridges one type to another."""
    if isinstance(op, UnrealizedConversionCastOp):
        return len(op.inputs) == len(op.outputs) == 1
    return isinstance(op, Operation) and MATERIALIZED in op.attributes


def uncast(value: SSAValue, type_: Attribute) -> SSAValue | None:
    """The value of this type that `value` is a cast of, if it is one."""
    if is_cast(value.owner) and value.owner.operands[0].type == type_:
        return value.owner.operands[0]
    return None


def is_round_trip(op: Operation) -> bool:
    return is_cast(op) and uncast(op.operands[0], op.results[0].type) is not None


class TypeConverter:
    """Maps a type, or each type of a class, to a new type or to a function that gives one: `{Hour: i32}`.

    A value passes unchanged through the casts between converted and unconverted ops. If the two types need different
    values, `materialize(value, type)` makes the op that turns one into the other, in either direction.
    """

    def __init__(self, rules: Mapping[Any, Any], materialize: Materialize | None = None) -> None:
        self._rules: dict[Attribute | str, Any] = {}
        self._materialize = materialize or unrealized_cast
        for old, new in rules.items():
            if isinstance(old, type) and issubclass(old, TypeAttribute):
                self._rules[old.name] = new  # By name, so that it outlives a rerun of the dialect's cell.
            elif isinstance(old, TypeAttribute):
                self._rules[old] = new
            else:
                raise TypeError(f"a TypeConverter converts types, or classes of types, and not {old!r}")
            if isinstance(new, type) or not (isinstance(new, TypeAttribute) or callable(new)):
                raise TypeError(
                    f"a type becomes a type, such as i32, or what a function gives, and not {new!r}"
                )

    def convert(self, type_: Attribute) -> Attribute:
        """The type itself, if it has no rule or its function gives `None`."""
        converted = self._apply_rule(type_)
        if converted != type_ and self._apply_rule(converted) != converted:
            raise PassError(
                f"the type converter turns {type_} into {converted}, and that into {self._apply_rule(converted)}. "
                "A converted value could not be told from one that is not, so use two conversions"
            )
        return converted

    def _apply_rule(self, type_: Attribute) -> Attribute:
        rule = self._rules.get(type_, self._rules.get(type_.name))
        converted = rule(type_) if callable(rule) else rule
        if converted is None:
            return type_
        if not isinstance(converted, TypeAttribute):
            raise PassError(f"the type converter turns {type_} into {converted!r}, which is not a type")
        return converted

    def has_materialized(self, op: Operation) -> bool:
        """Whether `op` stands for one of this converter's casts. One from an earlier conversion is an op like any."""
        return MATERIALIZED in op.attributes and not self.is_legal(op)

    def is_legal(self, op: Operation) -> bool:
        """Whether no type of its operands, results, block arguments or signature is still to be converted."""
        types = [value.type for value in (*op.operands, *defined_values(op))]
        if isinstance(op, func.FuncOp):
            types += [*op.function_type.inputs, *op.function_type.outputs]
        return all(self.convert(type_) == type_ for type_ in types)

    def cast(self, value: SSAValue, type_: Attribute) -> Operation:
        """A new op, not yet inserted, whose result is `value` with this type."""
        op = self._materialize(value, type_)
        if not isinstance(op, Operation) or (tuple(op.operands), op.result_types) != ((value,), (type_,)):
            raise PassError(f"materialize must give one op, from the value of type {value.type} to a {type_}")
        if not is_cast(op):
            op.attributes[MATERIALIZED] = UnitAttr()
        label = label_of(value)
        name = f"cast_{label.name.removeprefix('cast_')}" if label else "cast"
        set_label(op.results[0], Label(name, type_))
        return op
