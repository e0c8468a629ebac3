"""Runs one case, and compares the outcome with what the case expects: its text, refusals, errors and values."""

import io
import re
from ast import literal_eval
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from math import inf
from unittest.mock import patch

import numpy as np
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import Options
from filecheck.parser import Parser, pattern_for_opts

import mlirnb
from mlirnb.execution.entries import find_entry
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, dtype_of, index, shape_of
from mlirnb.target import targets

from helpers.common import assert_agree

UNKNOWN_SIZE = 5
"""Of each dynamic dimension, and the value of each index argument, unless `ARGS` gives another."""
SHAPE = re.compile(r"\d+(x\d+)+|\d+x")
UNCONVERTED_OP = re.compile(r"^  \S+ at \S+:(?P<line>\d+):\d+(?P<reasons>(\n    .*)+)", re.MULTILINE)


@cache
def parsed(case):
    return mlirnb.parse(case.text, case.file_name)


@cache
def traced(case):
    with patch.object(targets, "host_name", lambda: case.target):
        return parsed(case).trace(case.pipeline)


def run_case(case):
    trace = traced(case)
    check_remarks(case, trace)
    if case.errors:
        check_errors(case, trace)
    elif case.has_checks:
        check_text(case, str(trace.result))
        if case.has_values and len(trace):
            check_values(case, trace.result)
    else:
        assert str(trace.result) == str(parsed(case)), f"{case} has no CHECK line, but the module changed"


def check_text(case, output):
    options, messages = Options(case.file_name), io.StringIO()
    checks = Parser(options, io.StringIO(case.text), *pattern_for_opts(options))
    with redirect_stderr(messages), redirect_stdout(io.StringIO()):
        status = Matcher(options, FInput("result", output + "\n"), checks).run()
    assert status == 0, f"{messages.getvalue()}\n{output}"


def _line_of(op):
    return int(op.position.split(":")[-2]) if op.position else None


def check_remarks(case, trace):
    for remark in case.remarks:
        pattern, _, words = remark.words.partition(": ")
        given = [refusal for refusal in trace.refusals if _line_of(refusal.op) == remark.line]
        listed = "".join(f"\n  {refusal.pattern}: {refusal.reason}" for refusal in given)
        assert words and any(refusal.pattern == pattern and words in refusal.reason for refusal in given), (
            f"{case.file_name}:{remark.line}: no refusal says {remark.words}{listed}"
        )


def check_errors(case, trace):
    assert trace.error is not None, f"{case} was expected to fail"
    message = str(trace.error)
    reasons = {int(op["line"]): op["reasons"] for op in UNCONVERTED_OP.finditer(message)}
    assert reasons.keys() == {error.line for error in case.errors} - {None}, (
        f"{case} fails on other ops than expected:\n{message}"
    )
    for error in case.errors:
        assert error.words in reasons.get(error.line, message), f"{case} fails in other words:\n{message}"


def arguments_for(case):
    """Those of each run."""
    rng = np.random.default_rng(0)
    parameters = {name_of(parameter): parameter for parameter in find_entry(parsed(case).op, None).args}
    for line in case.argument_lines or [""]:
        given = dict(item.split(" = ") for item in line.split("; ") if item)
        assert given.keys() <= parameters.keys(), f"{case}: ARGS names something that is no argument"
        yield [_argument(parameter, given.get(name), rng) for name, parameter in parameters.items()]


def check_values(case, result):
    for arguments in arguments_for(case):
        with patch("mlirnb.execution.program.WORTH_COMPILING", inf):
            assert_agree(result.run, parsed(case).run, *arguments)


def _argument(parameter, text, rng):
    """`text` gives its value or its shape, or is `None`."""
    dtype = dtype_of(parameter)
    if text is None and parameter.type == index:
        return np.array(UNKNOWN_SIZE, dtype)
    if text is None:
        shape = [UNKNOWN_SIZE if size == DYNAMIC else size for size in shape_of(parameter)]
    elif SHAPE.fullmatch(text):
        shape = [int(size) for size in text.split("x") if size]
    else:
        quoted = re.sub(r"-?inf|nan", r"'\g<0>'", text)  # They are no literals, but NumPy reads them as text.
        return np.array(literal_eval(quoted), object).astype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-128, 128, shape)).astype(dtype)
    return np.asarray(rng.standard_normal(shape)).astype(dtype)
