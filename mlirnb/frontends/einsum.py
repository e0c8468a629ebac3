"""`from_einsum`: a `linalg.generic` from NumPy's notation, so that nobody has to type MLIR first."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlirnb.module import Module, parse
from mlirnb.support.errors import Error, counted

ELEMENTS = {"float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64"} | {
    f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)
}
SUBSCRIPTS = re.compile(r"([a-zA-Z,]*)(?:->([a-zA-Z]*))?")


def _subscripts(formula: str, arrays: Sequence[Any]) -> tuple[list[str], str, dict[str, int]]:
    """Of the inputs and of the output, and each letter's size."""
    if not (found := SUBSCRIPTS.fullmatch("".join(formula.split()))):
        raise Error(f'expected letters, commas and an arrow, as in "ik,kj->ij", not {formula!r}')
    inputs, counts = found[1].split(","), Counter(found[1].replace(",", ""))
    output = (
        "".join(sorted(letter for letter in counts if counts[letter] == 1)) if found[2] is None else found[2]
    )
    if len(inputs) != len(arrays):
        raise Error(f"{formula} is for {counted(len(inputs), 'array')}, not {len(arrays)}")
    if len(set(output) & counts.keys()) != len(output):
        raise Error(f"each letter of the result, {output}, must be in an input, and only once in the result")
    sizes: dict[str, int] = {}
    for letters, array in zip(inputs, arrays):
        if len(letters) != array.ndim:
            raise Error(f"{letters or 'an empty subscript'} does not fit an array of shape {array.shape}")
        for letter, size in zip(letters, array.shape):
            if sizes.setdefault(letter, size) != size:
                raise Error(f"{letter} has both the sizes {sizes[letter]} and {size}")
    return inputs, output, sizes


def from_einsum(formula: str, *operands: ArrayLike, dynamic: bool = False) -> Module:
    """A function that computes `numpy.einsum(formula, *operands)` for arrays of these shapes, or with `dynamic` of any.

    Its loops are the result's letters, and then the summed ones.
    """
    arrays = [np.asarray(operand) for operand in operands]
    inputs, output, sizes = _subscripts(formula, arrays)
    if len(dtypes := {array.dtype.name for array in arrays}) > 1 or not dtypes <= ELEMENTS.keys():
        raise Error(
            f"the arrays must have one float or signed integer type, not {' and '.join(sorted(dtypes))}"
        )
    element, loops = ELEMENTS[dtypes.pop()], list(dict.fromkeys(output + "".join(inputs)))
    kind, zero = ("i", "0") if element[0] == "i" else ("f", "0.0")
    spelt = {letter: "?x" if dynamic else f"{size}x" for letter, size in sizes.items()}
    *types, result = (
        f"tensor<{''.join(map(spelt.__getitem__, letters))}{element}>" for letters in (*inputs, output)
    )
    names = [f"%{chr(ord('a') + i)}" if len(inputs) < 20 else f"%in{i}" for i in range(len(inputs))]
    dynamic_letters = output if dynamic else ""
    lines = []
    for letter in dynamic_letters:
        name, letters, type_ = next(entry for entry in zip(names, inputs, types) if letter in entry[1])
        lines += [
            f"%axis_{letter} = arith.constant {letters.index(letter)} : index",
            f"%size_{letter} = tensor.dim {name}, %axis_{letter} : {type_}",
        ]
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({', '.join(letters)})>" for letters in (*inputs, output)
    )
    iterators = ", ".join('"parallel"' if letter in output else '"reduction"' for letter in loops)
    products = [
        f"{names[0]}_element",
        *(f"%product{i if len(names) > 2 else ''}" for i in range(1, len(names))),
    ]
    body = (
        f"{new} = arith.mul{kind} {old}, {name}_element : {element}"
        for old, new, name in zip(products, products[1:], names[1:])
    )
    has_sum = len(loops) > len(output)
    total = [f"%sum = arith.add{kind} %out, {products[-1]} : {element}"] if has_sum else []
    constant = f"%zero = arith.constant {zero} : {element}"
    fill = f"%zeros = linalg.fill ins(%zero : {element}) outs(%empty : {result}) -> {result}"
    sizes_given = ", ".join(f"%size_{letter}" for letter in dynamic_letters)
    text = f"""func.func @main({", ".join(map(": ".join, zip(names, types)))}) -> {result} {{
        {" ".join(lines)}
        %empty = tensor.empty({sizes_given}) : {result}
        {constant if has_sum else ""}
        {fill if has_sum else ""}
        %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
            ins({", ".join(names)} : {", ".join(types)}) outs({"%zeros" if has_sum else "%empty"} : {result}) {{
        ^bb0({"".join(f"{name}_element: {element}, " for name in names)}%out: {element}):
            {" ".join([*body, *total])}
            linalg.yield {"%sum" if has_sum else products[-1]} : {element}
        }} -> {result}
        return %result : {result}
    }}"""
    return parse(text, "einsum")
