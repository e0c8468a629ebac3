"""The arithmetic inside a loop. Each float comes with a bound on its size, which keeps it exact."""

from typing import NamedTuple

EXACT = 2**23
FLOAT_OPS = ["addf", "subf", "mulf", "mulf", "maximumf", "minimumf"]
INTEGER_OPS = ["addi", "subi", "muli", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]


class Scalar(NamedTuple):
    name: str
    bound: int


def converted(text, x, source, target):
    if source == target:
        return x
    if source == "index":
        return converted(
            text, Scalar(text.value(f"arith.index_cast {x.name} : index to i32"), x.bound), "i32", target
        )
    grows = int(source[1:]) < int(target[1:])
    if source[0] == "i" and target[0] == "f":
        low_bits = text.value(f"arith.andi {x.name}, {text.constant(7, source)} : {source}")
        return Scalar(text.value(f"arith.sitofp {low_bits} : {source} to {target}"), 7)
    if source[0] == "f" and target[0] == "i":
        whole = text.value(f"arith.fptosi {x.name} : {source} to i32")
        return converted(text, Scalar(whole, x.bound), "i32", target)
    name = ("extf" if grows else "truncf") if source[0] == "f" else ("extsi" if grows else "trunci")
    return Scalar(text.value(f"arith.{name} {x.name} : {source} to {target}"), x.bound)


def binary(text, a, b, element, name=None):
    name = name or text.rng.choice(FLOAT_OPS if element[0] == "f" else INTEGER_OPS)
    bound = a.bound * b.bound if name == "mulf" else a.bound + b.bound
    if element[0] == "f" and bound > EXACT:
        name, bound = "maximumf", max(a.bound, b.bound)
    return Scalar(text.value(f"arith.{name} {a.name}, {b.name} : {element}"), min(bound, EXACT))


def chosen(text, a, b, element):
    """The greater or the lesser, by a comparison."""
    test = "cmpf ogt" if element[0] == "f" else f"cmpi {text.rng.choice(['slt', 'sge', 'ult'])}"
    holds = text.value(f"arith.{test}, {a.name}, {b.name} : {element}")
    return Scalar(text.value(f"arith.select {holds}, {a.name}, {b.name} : {element}"), max(a.bound, b.bound))


def formula(text, terms, element):
    """Of all the terms."""
    number = text.rng.choice([1, 2, 3, -1])
    total, *others = [
        *terms,
        *([Scalar(text.constant(number, element), 3)] if not terms or text.chance(0.3) else []),
    ]
    for term in others:
        total = chosen(text, total, term, element) if text.chance(0.1) else binary(text, total, term, element)
    if element[0] == "i" and text.chance(0.1):
        name, divisor = text.rng.choice(["divsi", "remsi", "remui", "floordivsi"]), text.rng.choice([3, 4])
        total = binary(text, total, Scalar(text.constant(divisor, element), 4), element, name)
    return total


def updated(text, total, term, element, trips):
    """One step of a reduction of `trips` terms. Some do not commute."""
    is_float, style = (
        element[0] == "f",
        text.rng.choice(["sum"] * 6 + ["any", "any", "minus", "last", "hash", "choice"]),
    )
    bound = total.bound + max(trips, 1) * term.bound
    if style == "last":
        name = term.name
    elif style == "choice":
        name = chosen(text, total, term, element).name
    elif is_float and (bound > EXACT or style == "any"):
        name = binary(text, total, term, element, text.rng.choice(["maximumf", "minimumf"])).name
    elif style == "hash" and not is_float:
        scaled = binary(text, total, Scalar(text.constant(31, element), 31), element, "muli")
        name = binary(text, scaled, term, element, "addi").name
    else:
        kind = None if style == "any" else f"{'add' if style == 'sum' else 'sub'}{element[0]}"
        name = binary(text, *text.rng.sample([total, term], 2), element, kind).name
    return Scalar(name, min(bound, EXACT))
