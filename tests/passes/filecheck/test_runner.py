"""The runner fails on a case that is malformed, or whose expectations are not met."""

from dataclasses import replace
from itertools import count

import pytest
from passes.filecheck.cases import MalformedCase, read_cases
from passes.filecheck.runner import run_case

import mlirnb

from helpers.common import swapping

CASE = """// An unused op goes, and a used one stays.
// RUN: dce
func.func @main(%x: f32, %y: f32) -> f32 {
  %unused = arith.negf %x : f32
  // expected-remark @below {{erase_unused: %sum is used by func.return}}
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}
// CHECK-NOT: arith.negf
// CHECK: %[[SUM:.+]] = arith.addf
// CHECK-NEXT: return %[[SUM]]
"""
WITHOUT_CHECKS = CASE.partition("// CHECK")[0]
FAILING = """// Each TOSA op is named.
// RUN: require-no-tosa
func.func @main(%x: tensor<f32>) {
  // expected-error @below {{no pattern handles this op}}
  %0 = tosa.exp %x : (tensor<f32>) -> tensor<f32>
  %1 = math.log %x : tensor<f32>
  return
}
"""


def run(text):
    for case in read_cases(text, "cases.mlir"):
        run_case(case)


def test_cases_keep_the_lines_of_their_file():
    text = f"{CASE}\n// -----\n{FAILING}"
    run(text)
    first, second = read_cases(text, "cases.mlir")
    assert (str(first), str(second)) == ("cases.mlir:1", "cases.mlir:14")
    assert "tosa.exp" in text.splitlines()[second.errors[0].line - 1]


@pytest.mark.parametrize(
    "text, message",
    [
        ("// Nothing is expected.\n// RUN: dce\nmodule {}", "no CHECK line and no expectation"),
        (CASE.partition("\n")[2], "does not open with a line on what it shows"),
        (CASE.replace("// RUN: dce\n", ""), "no RUN line"),
        (CASE + "// RUN: cse", "only one RUN line"),
        (CASE.replace("CHECK-NEXT:", "CHECK-NXT:"), "cases.mlir:11: unknown directive"),
        (CASE.replace("CHECK-NEXT:", "CHECK-NEXT"), "unknown directive"),
        (CASE.replace("CHECK-NEXT:", "CHEK:"), "unknown directive"),
        (CASE.replace("CHECK-NEXT:", "check:"), "unknown directive"),
        (CASE.replace("expected-remark", "expected-note"), "unknown directive"),
        (CASE.replace("@below", "@above"), "unknown directive"),
        (CASE.replace("@below ", ""), "it needs @below"),
        (CASE + "// TARGET: abacus", "unknown target"),
        (CASE.replace("%y : f32\n", "%y : f32 // CHECK: arith.addf\n"), "a line of its own"),
        (FAILING + "// CHECK: tosa.exp", "no result to check"),
    ],
    ids=count(),
)
def test_a_malformed_case_is_refused(text, message):
    with pytest.raises(MalformedCase, match=message):
        run(text)


@pytest.mark.parametrize(
    "text, message",
    [
        (CASE.replace("return %[[SUM]]", "return %x"), "Couldn't match"),
        (CASE + "// CHECK-NOT: }", "excluded string found"),
        (WITHOUT_CHECKS, "has no CHECK line, but the module changed"),
        (CASE.replace("erase_unused:", "fold_constants:"), "no refusal says"),
        (CASE.replace("used by func.return", "used by arith.negf"), "no refusal says"),
        (CASE.replace("%sum is used by func.return", "it ends its block"), "no refusal says"),
        (CASE + "// ARGS: %z = 1", "names something that is no argument"),
        (FAILING.replace("require-no-tosa", "dce"), "was expected to fail"),
        (FAILING.replace("no pattern", "every pattern"), "fails in other words"),
        (FAILING.replace("math.log %x :", "tosa.log %x : (tensor<f32>) ->"), "fails on other ops"),
    ],
    ids=count(),
)
def test_an_unmet_expectation_fails(text, message):
    with pytest.raises(AssertionError, match=message):
        run(text)


def test_a_failure_that_is_not_expected_is_raised():
    with pytest.raises(mlirnb.PassError, match="could not convert"):
        run(FAILING.replace("expected-error @below {{no pattern handles this op}}", "CHECK: tosa.exp"))


def test_wrong_values_fail_though_the_text_matches():
    (case,) = read_cases(WITHOUT_CHECKS + "// CHECK: return", "cases.mlir")
    miscompiling = replace(case, pipeline=["dce", swapping("arith.addf", "arith.subf")])
    with pytest.raises(AssertionError, match="Not equal"):
        run_case(miscompiling)
