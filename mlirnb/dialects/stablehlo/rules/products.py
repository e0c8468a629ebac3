"""The rules of products and of linear algebra. A product may mix element types, as JAX's do."""

import re
from typing import Any

from xdsl.dialects.builtin import ComplexType

from mlirnb.dialects.stablehlo.rules.checker import (
    Checker,
    named_fields,
    real_part,
    rules_of,
    sizes_at,
    sizes_without,
)
from mlirnb.ir.types import DYNAMIC, compatible, element_of, rank_of, shape_of

EINSUM = re.compile(r"([a-zA-Z]*),([a-zA-Z]*)->([a-zA-Z]*)")


def check_precisions(op: Any, check: Checker, label: str) -> None:
    words = op.setting("precision_config", ())
    check(label, len(words) <= 2, "it has two operands, but the precisions {}", words)


@rules_of("dot_general")
def _dot_general(op: Any, check: Checker) -> None:
    lhs_batch, rhs_batch, lhs_summed, rhs_summed = named_fields(op.setting("dot_dimension_numbers"))
    check.count("C1", *rhs_batch, len(lhs_batch[1]))
    check.count("C2", *rhs_summed, len(lhs_summed[1]))
    lhs_named, rhs_named = lhs_batch[1] + lhs_summed[1], rhs_batch[1] + rhs_summed[1]
    check.distinct("C3", "lhs's batching and contracting dimensions", lhs_named)
    check.distinct("C4", "rhs's batching and contracting dimensions", rhs_named)
    check.dimensions("C5", *lhs_batch, op.lhs)
    check.dimensions("C6", *lhs_summed, op.lhs)
    check.dimensions("C7", *rhs_batch, op.rhs)
    check.dimensions("C8", *rhs_summed, op.rhs)
    for label, what, lhs, rhs in (
        ("C9", "batching", lhs_batch, rhs_batch),
        ("C10", "contracting", lhs_summed, rhs_summed),
    ):
        sizes = sizes_at(op.lhs, lhs[1]), sizes_at(op.rhs, rhs[1])
        check(
            label,
            compatible(*sizes),
            "its {} dimensions have the sizes {} in lhs, but {} in rhs",
            what,
            *sizes,
        )
    check_precisions(op, check, "C11")
    batch = map(max, sizes_at(op.lhs, lhs_batch[1]), sizes_at(op.rhs, rhs_batch[1]))
    check.shape(
        "C12", op.result, [*batch, *sizes_without(op.lhs, lhs_named), *sizes_without(op.rhs, rhs_named)]
    )


@rules_of("dot_general")
def _dot_algorithm(op: Any, check: Checker) -> None:
    if algorithm := op.setting("algorithm"):
        words = op.setting("precision_config", ())
        check("C21", set(words) <= {"DEFAULT"}, "it has an algorithm, so its precisions cannot be {}", words)
        counts = ("lhs_component_count", "rhs_component_count", "num_primitive_operations")
        for label, name in zip(("C22", "C23", "C24"), counts):
            check.at_least(label, name, 1, getattr(algorithm, name))


@rules_of("dot")
def _dot(op: Any, check: Checker) -> None:
    lhs, rhs = shape_of(op.lhs), shape_of(op.rhs)
    check("", {len(lhs), len(rhs)} <= {1, 2}, "it takes vectors and matrices, unlike {}", op.operands)
    check("", compatible(lhs[-1:], rhs[:1]), "the last size of {} must be the first of {}", op.lhs, op.rhs)
    check_precisions(op, check, "")
    check.shape("", op.result, lhs[:-1] + rhs[1:])


@rules_of("einsum")
def _einsum(op: Any, check: Checker) -> None:
    config = op.setting("einsum_config").replace(" ", "")
    # StableHLO leaves the text open. Other forms than this one can be read and printed.
    if not (terms := EINSUM.fullmatch(config)):
        return
    sizes: dict[str, set[int]] = {}
    for term, value in zip(terms.groups(), (*op.operands, op.result)):
        check(
            "", len(term) == rank_of(value), '"{}" must have a letter for each dimension of {}', term, value
        )
        for letter, size in zip(term, shape_of(value)):
            sizes.setdefault(letter, set()).add(size)
    for letter, found in sizes.items():
        check("", len(found - {DYNAMIC}) <= 1, '{} in "{}" has the sizes {}', letter, config, sorted(found))
    is_given = len(set(terms[3]) & set(terms[1] + terms[2])) == len(terms[3])
    check("", is_given, 'each letter after the arrow of "{}" must be there once, and also before it', config)


@rules_of("cholesky")
def _cholesky(op: Any, check: Checker) -> None:
    shape = shape_of(op.a)
    check.same_type("C1", op.a, op.result)
    check("C2", len(shape) >= 2, "it takes matrices, unlike {}", op.a)
    check("C3", compatible(shape[-1:], shape[-2:-1]), "its matrices must be square, unlike {}", op.a)


@rules_of("triangular_solve")
def _triangular_solve(op: Any, check: Checker) -> None:
    a, b = shape_of(op.a), shape_of(op.b)
    check.same_elements("C1", op.a, op.b)
    check("C2", len(a) == len(b) >= 2, "it takes matrices of one rank, unlike {}", op.operands)
    size = b[-2 if op.setting("left_side") else -1]
    check("C3", compatible(a[-1:], a[-2:-1]), "its matrices must be square, unlike {}", op.a)
    check.shape("C3", op.a, [*b[:-2], size, size], "a")
    check.same_type("C4", op.b, op.result)
    check(
        "I6", op.setting("transpose_a") != "TRANSPOSE_INVALID", "its transpose_a cannot be TRANSPOSE_INVALID"
    )


@rules_of("fft")
def _fft(op: Any, check: Checker) -> None:
    kind, lengths = op.setting("fft_type"), op.setting("fft_length")
    check("C3", 1 <= len(lengths) <= 3, "it takes one to three lengths, not {}", lengths)
    check("C1", len(lengths) <= rank_of(op.operand), "{} has too few dimensions for {}", op.operand, lengths)
    # An inverse transform goes from the frequencies back to the signal.
    signal, frequencies = (op.result, op.operand) if kind.startswith("I") else (op.operand, op.result)
    part: Any = real_part(op.operand)
    wanted = part if "R" in kind else ComplexType(part), ComplexType(part)
    fits = (element_of(signal), element_of(frequencies)) == wanted
    check("C2", fits, "an {} cannot turn {} into {}", kind, op.operand, op.result)
    shape = shape_of(signal)
    if "R" in kind:
        fits = compatible(shape[-len(lengths) :], lengths)
        check("C4", fits, "the last sizes of {} must be its lengths, {}", signal, lengths)
        shape = (*shape[:-1], lengths[-1] and lengths[-1] // 2 + 1)
    check.shape("C5", frequencies, shape, "frequencies")
