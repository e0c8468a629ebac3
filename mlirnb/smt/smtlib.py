"""Writing a question as SMT-LIB text. Leaving operators uninterpreted makes it easier, and only allows more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlirnb.smt import floats
from mlirnb.smt.as_integers import on_integers
from mlirnb.smt.bits import FROM_INT, SIGNED, UNSIGNED, Bits, bit_vector
from mlirnb.smt.floats import TO_BITS, Float
from mlirnb.smt.integers import GREATEST, LEAST, SUM, WRAP, Int
from mlirnb.smt.terms import COMMUTATIVE, CONSTANT, TRUE, UNKNOWN, Bool, Sort, Term, parts_of

COSTLY = ("fp.mul", "fp.div", "fp.fma", "fp.sqrt", "fp.rem", "bvmul", "bvsdiv", "bvudiv", "bvsrem", "bvurem")
CONVERSIONS = (SIGNED, UNSIGNED, FROM_INT)


def _is_on_floats(term: Term) -> bool:
    return any(isinstance(part, Float) for part in (term, *term.operands))


def _is_on_numbers(term: Term) -> bool:
    return any(isinstance(part, Float | Bits) for part in (term, *term.operands))


def _is_costly(term: Term) -> bool:
    return term.operator.startswith((*COSTLY, *CONVERSIONS))


@dataclass(frozen=True)
class Reading:
    """How much of their meaning the terms keep."""

    leaves_out: Callable[[Term], bool]
    """Which operators become uninterpreted functions."""
    has_floats: bool = True
    has_bits: bool = True
    """Without them, integers and floats are numbered, and so are equal or not."""
    has_arithmetic: bool = False
    """With it, those numbers are the unsigned values of the integers."""
    has_positions: bool = True
    """Without them, each element that is read is an unknown of its own, and a solver of bits alone can work."""


CONGRUENCE = Reading(_is_on_numbers, has_floats=False, has_bits=False)
UNINTERPRETED = Reading(lambda term: _is_on_floats(term) or _is_costly(term), has_floats=False)
ARITHMETIC = Reading(_is_on_numbers, has_floats=False, has_bits=False, has_arithmetic=True)
CHEAP_OPS = Reading(_is_costly)
BITS_ALONE = Reading(lambda term: False, has_positions=False)
EXACT = Reading(lambda term: False)


def _numeral(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _call(function: str, operands: Sequence[str]) -> str:
    return f"({function} {' '.join(operands)})" if operands else function


class Script:
    """Asks whether `condition` can be true. `wanted` are terms whose values will be asked for, if so."""

    def __init__(self, condition: Bool, reading: Reading, wanted: Sequence[Term] = ()) -> None:
        self._reading, self._lines = reading, list[str]()
        self._names: dict[Term, str] = {}
        self._functions: dict[tuple[object, ...], str] = {}
        for term in parts_of(condition, *wanted):
            if reading.has_positions or not isinstance(term, Int):
                self._define(term)
        self.text = "\n".join([*self._lines, f"(assert {self._names[condition]})"])
        self.wanted = list(map(self._as_number, wanted))

    def _as_number(self, term: Term) -> str:
        name = self._names[term]
        if not isinstance(term, Float):
            return name
        return f"(ite (fp.isNaN {name}) {self._constant(floats.nan(term.sort).to_bits())} (fp.to_ieee_bv {name}))"

    def _sort(self, sort: Sort) -> str:
        if sort.width and not self._reading.has_bits:
            return "Int"
        return (
            bit_vector(sort.width).name if sort.kind is Float and not self._reading.has_floats else sort.name
        )

    def _define(self, term: Term) -> None:
        if term.operator == CONSTANT:
            self._names[term] = self._constant(term)
            return
        self._names[term] = name = f"t{len(self._names)}"
        operands = [self._names.get(operand, "") for operand in term.operands]
        if "" in operands or term.operator == TO_BITS or not operands:
            self._lines.append(f"(declare-const {name} {self._sort(term.sort)})")
            if term.operator == TO_BITS and self._reading.has_floats:
                exponent = term.operands[0].sort.exponent_width
                self._assert(f"(= {operands[0]} ((_ to_fp {exponent} {term.sort.width - exponent}) {name}))")
        else:
            self._lines.append(
                f"(define-fun {name} () {self._sort(term.sort)} {self._expression(term, operands)})"
            )
        if isinstance(term, Int) and term.operator in (UNKNOWN, *CONVERSIONS):
            self._assert(f"(<= {_numeral(term.low)} {name} {_numeral(term.high)})")
        if isinstance(term, Bits) and self._reading.has_arithmetic:
            self._assert(f"(<= 0 {name} {2**term.width - 1})")

    def _assert(self, text: str) -> None:
        self._lines.append(f"(assert {text})")

    def _constant(self, term: Term) -> str:
        if isinstance(term, Bool):
            return "true" if term is TRUE else "false"
        if isinstance(term, Int):
            return _numeral(term.known)
        if isinstance(term, Float) and term.is_nan() is TRUE:
            term = floats.nan(term.sort)
        if not self._reading.has_bits:
            return str(term.known)
        width, exponent = term.sort.width, term.sort.exponent_width
        pattern = f"(_ bv{term.known} {width})"
        if isinstance(term, Bits) or not self._reading.has_floats:
            return pattern
        return f"((_ to_fp {exponent} {width - exponent}) {pattern})"

    def _expression(self, term: Term, operands: list[str]) -> str:
        if self._reading.has_arithmetic and (text := on_integers(term, operands)):
            return text
        if term.operator == UNKNOWN or (term.operator not in ("ite", "=") and self._reading.leaves_out(term)):
            return self._uninterpreted(term, operands)
        if term.operator == SUM:
            return _call("+", ["0", *(f"(* {_numeral(k)} {x})" for k, x in zip(term.detail, operands))])
        if term.operator == WRAP:
            return _wrapped(term.operands[0], operands[0])
        if term.operator == SIGNED:
            x, width = operands[0], term.operands[0].width
            return f"(- (bv2nat {x}) (ite (bvslt {x} (_ bv0 {width})) {2**width} 0))"
        return _call(
            f"(_ int2bv {term.sort.width})" if term.operator == FROM_INT else term.operator, operands
        )

    def _uninterpreted(self, term: Term, operands: list[str]) -> str:
        sorts = [operand.sort for operand in term.operands]
        key = (term.operator, term.detail, term.sort, *sorts)
        if key not in self._functions:
            self._functions[key] = name = f"f{len(self._functions)}"
            self._lines.append(
                f"(declare-fun {name} ({' '.join(map(self._sort, sorts))}) {self._sort(term.sort)})"
            )
        call = _call(self._functions[key], operands)
        if term.operator in COMMUTATIVE or term.operator.startswith("fp.fma"):
            self._assert(
                f"(= {call} {_call(self._functions[key], [operands[1], operands[0], *operands[2:]])})"
            )
        return call


def _wrapped(term: Int, name: str) -> str:
    if term.low < LEAST - 2**64 or term.high > GREATEST + 2**64:
        return f"(- (mod (+ {name} {-LEAST}) {2**64}) {-LEAST})"
    return f"(+ {name} (ite (> {name} {GREATEST}) (- {2**64}) (ite (< {name} (- {-LEAST})) {2**64} 0)))"
