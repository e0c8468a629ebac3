"""The ways in which reductions combine two values. vector, affine and memref each have their own names for them."""

from math import inf, nan

from mlirnb.ir.types import Typed, bit_width, integer_range, is_float


def combining_op(kind: str, typed: Typed) -> str:
    """The arith op, without its dialect, for a kind such as `add`, `xor` or `maxs`."""
    if kind in ("add", "mul") and is_float(typed):
        return f"{kind}f"
    return kind if kind.endswith(("f", "i")) else f"{kind}i"


def vector_kind(name: str) -> str:
    """What `vector.reduction` calls the arith op `name`: `add` for `addi` and for `addf`."""
    return name if name.startswith(("min", "max")) else name.removesuffix("i").removesuffix("f")


def identity_of(name: str, typed: Typed) -> float:
    """The value that the arith op `name` combines with anything to no effect."""
    least, greatest = integer_range(bit_width(typed))
    extremes = {
        "maxsi": least,
        "minsi": greatest,
        "maximumf": -inf,
        "minimumf": inf,
        "maxnumf": nan,
        "minnumf": nan,
    }
    return {"addf": -0.0, "mulf": 1, "muli": 1, "andi": -1, "minui": -1, **extremes}.get(name, 0)


def start_of(kind: str, typed: Typed) -> float:
    """Where MLIR starts a reduction that is given no first value: at the identity, but a sum at +0."""
    name = combining_op(kind, typed)
    return 0.0 if name == "addf" else identity_of(name, typed)
