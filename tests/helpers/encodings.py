"""Holds the encodings to the reference: the solver is told the arguments, and asked what comes out."""

import io
from contextlib import redirect_stdout

import numpy as np
from xdsl.dialects.builtin import IntegerType, f32, f64

from mlirnb.core.module import shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.behaviour import Trial
from mlirnb.debug.check.states import States
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import bit_width, index, is_float, is_memref
from mlirnb.reference.failures import LeftOpen
from mlirnb.reference.scalars import scalar_op
from mlirnb.reference.semantics import storage
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import integer
from mlirnb.smt.smtlib import EXACT, Script
from mlirnb.smt.terms import TRUE, UNKNOWN, all_of, parts_of
from mlirnb.support.errors import RunError
from mlirnb.symbolic.inputs import any_value
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.ops.scalars import TRANSCENDENTAL
from mlirnb.symbolic.questions import frames
from mlirnb.symbolic.refinement import CHOICE
from mlirnb.symbolic.runs import Run, Strategy
from mlirnb.symbolic.values import NoEncoding, Scalar, any_position_in, number, same

SECONDS, MOST_ELEMENTS, POSITIONS = 120, 600, 6


class Reference:
    def __init__(self, module):
        self.states = States(BaseTrace.record(module, ""), 0, None, None)
        self.name = self.states.name_of(None)
        self.function = self.states.first.function(self.name)

    def on(self, arguments):
        """The results and then the buffers, or `None` for undefined behaviour."""
        try:
            with np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
                seen = self.states.first.behaviour(Trial(self.name, arguments)).arrays
        except LeftOpen as reason:
            raise NoEncoding(str(reason)) from None
        except RunError:
            return None
        return [x for name, x in seen.items() if name.startswith(("result", "argument"))]


def _pin(value, array, type_):
    array = np.asarray(array)
    if isinstance(value, Scalar):
        x, constant = value.value, number(array, type_)
        if isinstance(x, Float) and np.isnan(array):
            return x.equals(constant) & x.to_bits().equals(constant.to_bits())
        return x.equals(int(array) if type_ == index else constant)
    tensor = value.root.initial if isinstance(value, Buffer) else value
    if array.size > MOST_ELEMENTS:
        raise NoEncoding("it is too large for this test")
    return all_of(
        [
            *(size.equals(n) for size, n in zip(tensor.sizes, array.shape)),
            *(_pin(tensor[at], array[at], type_) for at in np.ndindex(array.shape)),
        ]
    )


class Encoded:
    """One run on unknowns, which `pins` tie to the arguments."""

    def __init__(self, function, arguments, strategy, *, is_first):
        run = Run(strategy)
        frame = frames(run, Symbols().look_up, Symbols().look_up)[not is_first]
        types = function.function_type
        inputs = [
            any_value(x, may_be_poison=False, origin="noalias", as_bits=strategy.index_as_bits)
            for x in types.inputs
        ]
        results = frame.enter(function.body, inputs)
        self.outputs = [frame.contents(x) for x in (*results, *(x for x in inputs if isinstance(x, Buffer)))]
        self.types = [*types.outputs, *filter(is_memref, types.inputs)]
        self.pins = list(map(_pin, inputs, arguments, types.inputs))
        self.run, self.definedness = run, frame.definedness

    def premise(self):
        if "loop" in self.run.features or self.run.left_unknown or self.run.globals:
            raise NoEncoding("some of its values are left unknown")
        return all_of([*self.pins, *self.run.assumptions])

    def elements(self, expected, rng, at_unknowns):
        """Each is read at an unknown position, as in a proof, and that is then tied to a known one."""
        for output, type_, (array, undefined) in zip(self.outputs, self.types, expected, strict=True):
            places = list(np.ndindex(array.shape))
            for choice in rng.permutation(len(places))[:POSITIONS]:
                place, element = places[choice], output
                if not isinstance(output, Scalar):
                    position = any_position_in(output.sizes) if at_unknowns else tuple(map(integer, place))
                    self.pins += [i.equals(int(n)) for i, n in zip(position, place)]
                    element = output[position]
                is_undefined = undefined is not None and bool(np.broadcast_to(undefined, array.shape)[place])
                yield element, array[place], is_undefined, type_


def _value_of(term, values, type_):
    pattern = values[term]
    return (
        np.array(pattern, f"u{storage(type_).itemsize}").view(storage(type_)) if is_float(type_) else pattern
    )


def _type_of(term):
    return {32: f32, 64: f64}[term.sort.width] if isinstance(term, Float) else IntegerType(term.sort.width)


def _solved(solver, premise, wanted):
    """What the encodings leave open is filled in: each function of math by the reference, and each choice by no."""
    unknowns = [x for x in parts_of(premise, *wanted) if x.operator == UNKNOWN]
    choices = [x for x in unknowns if x.detail.startswith(CHOICE)]
    calls = [x for x in unknowns if x.detail in TRANSCENDENTAL.split()]
    premise &= all_of(~x for x in choices)
    while calls:
        waiting = set(calls)
        ready = [call for call in calls if waiting.isdisjoint(parts_of(*call.operands))]
        values = solver.example(premise, [x for call in ready for x in call.operands], SECONDS)
        assert values is not None, "the encoding rules out these arguments"
        premise &= all_of(call.equals(_by_reference(call, values)) for call in ready)
        calls = [call for call in calls if call not in ready]
    values = solver.example(premise, wanted, SECONDS)
    assert values is not None, "the encoding rules out these arguments"
    return values, bool(choices)


def _by_reference(call, values):
    types = list(map(_type_of, call.operands))
    operands = [
        np.array(values[x], f"u{x.sort.width // 8}").view(storage(t)) for x, t in zip(call.operands, types)
    ]
    with np.errstate(all="ignore"):
        return number(scalar_op(f"math.{call.detail}", types[0], len(types))(*operands), types[0])


def _assert_alike(got, want, type_, tolerance, any_zero, what):
    if not is_float(type_):
        assert got % 2 ** bit_width(type_) == int(want) % 2 ** bit_width(type_), f"{what}: {got}, not {want}"
    elif not (np.isnan(got) and np.isnan(want)) and not (any_zero and got == want):
        is_close = tolerance and np.isclose(float(got), float(want), tolerance, tolerance)
        assert is_close or got.tobytes() == np.asarray(want).tobytes(), f"{what}: {got}, not {want}"


def assert_encoded_alike(
    solver, module, trials, strategy=None, tolerance=0, is_first=False, at_unknowns=True
):
    """Values, shapes, poison and undefined behaviour. Raises `NoEncoding`. Gives the ops that it compared."""
    reference, rng = Reference(module), np.random.default_rng(0)
    strategy = strategy or Strategy(unrolls=True, bound=8)
    premises, claims, compared = [], [], []
    for arguments in trials:
        expected = reference.on(arguments)
        encoded = Encoded(reference.function, arguments, strategy, is_first=is_first)
        elements = list(encoded.elements(expected, rng, at_unknowns)) if expected is not None else []
        obligations = all_of(encoded.definedness.obligations(suspects := []))
        facts = all_of(encoded.definedness.facts(suspects))
        premise = encoded.premise()
        if any(x is not TRUE for x in encoded.run.assumptions) and solver.decide(premise, SECONDS) == "unsat":
            raise NoEncoding("its loops pass the bound")
        if expected is None:
            assert solver.ask(Script(premise & ~obligations, EXACT), SECONDS).outcome == "sat", (
                f"it is undefined on {arguments}"
            )
            continue
        shapes = (
            same(x.sizes, list(map(integer, seen.values.shape)))
            for x, seen in zip(encoded.outputs, expected)
            if not isinstance(x, Scalar)
        )
        premises.append(premise & facts)
        claims.append((premise, obligations & all_of(shapes)))
        compared += [(arguments, *element) for element in elements]
    wanted = [term for _, element, *_ in compared for term in (element.value, element.poison)]
    values, any_zero = _solved(solver, all_of(premises), wanted)
    for arguments, element, want, is_undefined, type_ in compared:
        assert values[element.poison] == is_undefined, f"on {arguments}, poison is {not is_undefined}"
        if not is_undefined:
            _assert_alike(
                _value_of(element.value, values, type_), want, type_, tolerance, any_zero, f"on {arguments}"
            )
    violation = all_of(premise for premise, _ in claims) & ~all_of(claim for _, claim in claims)
    assert solver.ask(Script(violation, EXACT), SECONDS).outcome == "unsat", (
        "it is defined, and has other shapes"
    )
    return {op.name for op in shared_op(module).walk()}
