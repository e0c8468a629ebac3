"""States the rules that many ops share, in the same words for each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import ComplexType, TensorType, TupleType
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from mlirnb.ir.declaring import verifies
from mlirnb.ir.types import DYNAMIC, Typed, compatible, element_of, rank_of, shape_of, type_of
from mlirnb.ir.verbatim import VerbatimType

Rule = Callable[[Any, "Checker"], None]


def is_quantized(typed: Typed) -> bool:
    element = element_of(typed)
    return type(element) is VerbatimType and element.data.startswith("!quant.")


def real_part(typed: Typed) -> Attribute:
    """The type of its elements, or of their parts if they are complex."""
    element: Any = element_of(typed)
    return element.element_type if type(element) is ComplexType else element


def have_same_elements(first: Typed, second: Typed) -> bool:
    return element_of(first) == element_of(second) or (is_quantized(first) and is_quantized(second))


def have_same_type(first: Typed, second: Typed) -> bool:
    a: Any = type_of(first)
    b: Any = type_of(second)
    if a is b or a == b:
        return True
    if type(a) is type(b) is TupleType:
        return have_same_types(a.types.data, b.types.data)
    return (
        type(a) is type(b) is TensorType and have_same_elements(a, b) and compatible(shape_of(a), shape_of(b))
    )


def have_same_types(first: Sequence[Typed], second: Sequence[Typed]) -> bool:
    return len(first) == len(second) and all(map(have_same_type, first, second))


def could_be_one_shape(shapes: Iterable[Sequence[int]]) -> bool:
    distinct = set(map(tuple, shapes))
    return len(set(map(len, distinct))) <= 1 and all(
        len({*sizes} - {DYNAMIC}) <= 1 for sizes in zip(*distinct)
    )


def sizes_at(typed: Typed, dims: Iterable[int]) -> list[int]:
    shape = shape_of(typed)
    return [shape[d] for d in dims]


def sizes_without(typed: Typed, dims: Sequence[int]) -> list[int]:
    return [size for d, size in enumerate(shape_of(typed)) if d not in dims]


def named_fields(record: Any) -> list[tuple[str, Any]]:
    """Each with its name, as the checker's methods take them."""
    return list(vars(record).items())


def scalar(typed: Typed) -> Attribute:
    return TensorType(element_of(typed), ())


def yielded(region: Region) -> Sequence[SSAValue]:
    end: Any = region.block.last_op
    return end.operands


def _shown(part: Any) -> str:
    if isinstance(part, str | Attribute):
        return str(part)
    if isinstance(part, Sequence):
        return f"[{', '.join(map(_shown, part))}]"
    return str(part.type) if isinstance(part, SSAValue) else "?" if part == DYNAMIC else str(part)


class Checker:
    """Each method takes the label of its rule, which is empty if the specification has none for it."""

    def __init__(self, op: Any) -> None:
        self.op = op

    def __call__(self, label: str, condition: object, rule: str, *parts: object) -> None:
        """`parts` go where `rule` has `{}`. A value stands for its type."""
        if not condition:
            source = f" ({self.op.name.partition('.')[2]} {label})" if label else ""
            raise VerifyException(rule.format(*map(_shown, parts)) + source)

    def same_elements(self, label: str, first: Typed, *others: Typed) -> None:
        for other in others:
            self(
                label, have_same_elements(first, other), "{} and {} must have the same elements", first, other
            )

    def same_shape(self, label: str, *values: Typed) -> None:
        self(label, could_be_one_shape(map(shape_of, values)), "the shapes of {} must be the same", values)

    def same_type(self, label: str, *values: Typed) -> None:
        first = type_of(values[0])
        if any(type_of(value) is not first for value in values):
            self.same_elements(label, *values)
            self.same_shape(label, *values)

    def same_types(self, label: str, what: str, found: Sequence[Typed], wanted: Sequence[Typed]) -> None:
        self(label, have_same_types(found, wanted), "{} must have the types {}, not {}", what, wanted, found)

    def elements(self, label: str, result: Typed, wanted: Attribute) -> None:
        self(
            label,
            have_same_elements(result, wanted),
            "its result must have elements of {}, unlike {}",
            wanted,
            result,
        )

    def shape(self, label: str, found: Typed, wanted: Sequence[int], what: str = "result") -> None:
        fits = compatible(shape_of(found), wanted)
        self(label, fits, "its {} must have the shape {}, unlike {}", what, wanted, found)

    def count(self, label: str, name: str, entries: Sequence[Any], wanted: int) -> None:
        self(
            label, len(entries) == wanted, "the length of its {} must be {}, unlike {}", name, wanted, entries
        )

    def one_for_each_dimension(self, label: str, of: Typed, *names: str) -> None:
        for name in names:
            self.count(label, name, self.op.setting(name), rank_of(of))

    def at_least(self, label: str, name: str, least: int, entries: int | Sequence[int]) -> None:
        fits = min([entries] if isinstance(entries, int) else entries, default=least) >= least
        self(label, fits, "its {} must be at least {}, unlike {}", name, least, entries)

    def dimensions(self, label: str, name: str, dims: int | Sequence[int], of: Typed) -> None:
        rank = rank_of(of)
        for d in [dims] if isinstance(dims, int) else dims:
            self(label, 0 <= d < rank, "{} has no dimension {}, which its {} names", of, d, name)

    def distinct(self, label: str, name: str, entries: Sequence[int]) -> None:
        self(
            label,
            len(set(entries)) == len(entries),
            "its {} must not repeat an entry, unlike {}",
            name,
            entries,
        )

    def ascending(self, label: str, name: str, entries: Sequence[int]) -> None:
        self(
            label, list(entries) == sorted(set(entries)), "its {} must be ascending, unlike {}", name, entries
        )

    def within(self, label: str, name: str, sizes: Sequence[int], bounds: Sequence[int]) -> None:
        fits = all(size <= bound or bound == DYNAMIC for size, bound in zip(sizes, bounds))
        self(label, fits, "its {} must not exceed {}, unlike {}", name, bounds, sizes)

    def function(self, label: str, name: str, takes: Sequence[Typed], gives: Sequence[Typed]) -> None:
        """The region `name` has these types of arguments and results."""
        region = getattr(self.op, name)
        self.same_types(label, f"the arguments of its {name}", region.block.args, takes)
        self.same_types(label, f"what its {name} returns", yielded(region), gives)


def rules_of(names: str, dialect: str = "stablehlo") -> Callable[[Rule], Rule]:
    """Makes `rule(op, check)` a verifier of the ops in `names`."""

    def add(rule: Rule) -> Rule:
        verifies(*(f"{dialect}.{name}" for name in names.split()))(lambda op: rule(op, Checker(op)))
        return rule

    return add
