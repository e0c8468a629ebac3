"""`mlirnb opt` where a RUN line would have `mlir-opt`, and `load_all`."""

import io
import subprocess
import sys

import pytest

import mlirnb
from mlirnb.cli import main

from helpers import oracle


def doubling(number):
    return f"""func.func @main() -> i32 {{
  %a = arith.constant {number} : i32
  %b = arith.addi %a, %a : i32
  return %b : i32
}}
"""


INVALID = "func.func @f() -> i32 {\n  return\n}\n"
LOOP = """func.func @main(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 { affine.store %x, %m[%i] : memref<8xf32> }
  return
}"""
NAMES = """func.func private @declared(i32)
func.func @f(%x: i32, %m: memref<4x?xf32>, %t: tensor<4xf32>, %go: i1) -> i32 {
  %a = arith.constant -1 : i32
  %n = arith.constant 2 : index
  %again = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %yes = arith.constant true
  %i = index.constant 3
  %r:2 = scf.for %k = %n to %i step %n iter_args(%u = %a, %v = %x) -> (i32, i32) {
    %two = arith.constant 2.0 : f32
    %z:2 = arith.addui_extended %u, %v : i32, i1
    %at = affine.apply affine_map<(d0) -> (d0 * 2)>(%k)
    scf.yield %z#0, %v : i32, i32
  }
  %meta:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  scf.if %go { %p = memref.alloc(%meta#3) : memref<?xf32> } else { %q = memref.alloc() : memref<2xf32> }
  %g = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^body(%p: f32, %q: f32, %o: f32):
    %sum = arith.addf %p, %q : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  %e = tensor.extract %g[%n] : tensor<4xf32>
  affine.if affine_set<(d0) : (d0 >= 0)>(%i) {}
  cf.cond_br %go, ^end(%a : i32), ^other
^other:
  cf.br ^end(%r#1 : i32)
^dead:
  cf.br ^end(%x : i32)
^end(%result: i32):
  return %result : i32
}
func.func @g(%m: memref<4xf32, affine_map<(d0) -> (d0 floordiv 2, d0 mod 2)>>) {
  %c = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %s = arith.constant dense<1> : tensor<3xi8>
  return
}
"""


@pytest.fixture
def opt(tmp_path, monkeypatch, capsys):
    """Gives the exit status, the output and the diagnostics."""
    monkeypatch.chdir(tmp_path)

    def run(text, *flags):
        (tmp_path / "t.mlir").write_bytes(text.encode())
        return main(["opt", "t.mlir", *flags]), *capsys.readouterr()

    return run


@pytest.mark.usefixtures("upstream")
@pytest.mark.parametrize(
    "text, flags",
    [
        (NAMES, ""),
        (NAMES, "-mlir-print-local-scope --mlir-elide-elementsattrs-if-larger=2"),
        (
            '%x:2 = "a.b"() ({ ^in(%y: i1): "a.c"(%y) : (i1) -> () }) : () -> (i1, i1)',
            "-mlir-print-op-generic",
        ),
        ("", ""),
        (
            f"\n// -----\n{doubling(1)}// -----  \n{INVALID}  // -----\n{doubling(2)}// -----\n",
            "-split-input-file",
        ),
        (f"{doubling(1)}//--\n{doubling(2)}", "--split-input-file=//-- -output-split-marker=next"),
        (doubling(1), "-canonicalize --cse -verify-each -mlir-disable-threading --verify-roundtrip"),
        (doubling(1), "-pass-pipeline=builtin.module(func.func(canonicalize)) -mlir-print-op-generic=false"),
        (
            """func.func @f(%m: vector<2xi1>, %v: vector<2xi32>) -> i32 {
              %0 = vector.mask %m { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
              return %0 : i32
            }""",
            "",
        ),
    ],
    ids=range(9),
)
def test_the_output_is_mlir_opts_to_the_letter(opt, text, flags):
    flags = [*flags.split(), "-allow-unregistered-dialect"]
    ours = opt(text, *flags)
    theirs = subprocess.run([oracle.OPT, "t.mlir", *flags], capture_output=True, text=True)
    assert ours[:2] == (theirs.returncode, theirs.stdout)


def test_passes_run_in_the_order_of_their_flags_with_their_options(opt):
    tile = "-affine-loop-tile=tile-size=4"
    assert opt(LOOP, tile, "--lower-affine")[1].count("scf.for") == 2
    assert opt(LOOP, "--lower-affine", tile)[1].count("scf.for") == 1
    assert "step 4" in opt(LOOP, tile)[1]


@pytest.mark.parametrize("flags", [["-p", "cse"], ["--pipeline=cse"], ["-cse", "--keep-names"]])
def test_names_can_be_kept(opt, flags):
    module = mlirnb.parse(doubling(1), "t.mlir")
    assert opt(doubling(1), *flags) == (0, str(module), "")
    assert opt(doubling(1), *flags, "--mlir-print-debuginfo")[1] == module.text(locations=True)


def test_a_failing_piece_stops_no_other_and_lines_are_the_files(opt):
    text = f"{INVALID}// -----\n{doubling(3)}// -----\n{INVALID}"
    flags = "-split-input-file", "-mlir-print-debuginfo", "-mlir-print-local-scope"
    status, out, errors = opt(text, *flags)
    assert status == 1
    assert 'return %0 : i32 loc("t.mlir":8:3)' in out
    assert [line[:18] for line in errors.splitlines() if "error" in line] == [
        "t.mlir:2:3: error:",
        "t.mlir:12:3: error",
    ]


def test_standard_input_and_an_output_file(opt, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(doubling(2).encode())))
    assert main(["opt", "-canonicalize", "-o", "out.mlir"]) == 0
    assert opt(INVALID, "-o=out.mlir")[0] == 1
    assert mlirnb.load(tmp_path / "out.mlir").run() == 4


def test_pieces_that_were_not_split_get_a_hint(opt):
    text = f"{doubling(1)}// -----\n{doubling(2)}"
    assert "--split-input-file" in opt(text)[2]
    assert "t.mlir:6:1: warning: near miss" in opt(text.replace("-----", "----"), "-split-input-file")[2]


@pytest.mark.parametrize(
    "flags, message",
    [
        ("-canonicalise", "did you mean canonicalize"),
        ("-split-input-files", "did you mean split-input-file"),
        ("--mlir-timing", "lacks the flag --mlir-timing"),
        ("-affine-loop-tile=size=4", "has no option size"),
        ("-cse -pass-pipeline=cse", "in one way"),
        ("-verify-each=maybe", "true or false"),
        ("-verify-diagnostics=some", "invalid choice"),
        ("-canonicalize top-down=true", "follows a `=`"),
        ("-o", "needs a value"),
    ],
)
def test_a_bad_flag_gets_one_message(opt, capsys, flags, message):
    with pytest.raises(SystemExit, match="2"):
        opt(LOOP, *flags.split())
    assert message in capsys.readouterr().err


def undefined(above="", beside="", below=""):
    return f"func.func @f() -> i32 {{\n{above}\n  return %x : i32 {beside}\n{below}\n}}\n"


@pytest.mark.parametrize(
    "text, mode, complaints",
    [
        (undefined("// expected-error @+1 {{not defined}}"), "all", []),
        (undefined("// expected-error@below {{not defined}}\n// expected-error @below {{%x}}"), "all", []),
        (undefined(below="// expected-error @above {{not defined}}"), "all", []),
        (undefined(beside="// expected-error-re {{%{{[a-z]{1}}} is used}}"), "all", []),
        (
            undefined(beside="// expected-error {{other words}}"),
            "all",
            ["was not produced", "unexpected error"],
        ),
        (undefined(beside="// expected-error {{other}}", below="// expected-note {{here}}"), "lines", []),
        (undefined("// expected-error {{not defined}}"), "lines", ["was not produced", "unexpected error"]),
        (undefined("// expected-warning @+1 {{not defined}}"), "only-expected", ["was not produced"]),
        (undefined(beside="// expected-error-re {{{{(}}}}"), "only-expected", ["invalid regex"]),
        (undefined(), "only-expected", []),
        (undefined(), "all", ["unexpected error"]),
    ],
    ids=range(11),
)
def test_expected_diagnostics(opt, text, mode, complaints):
    status, out, errors = opt(
        f"{doubling(1)}// -----\n{text}", "-split-input-file", f"-verify-diagnostics={mode}"
    )
    headlines = [line for line in errors.splitlines() if line.startswith("t.mlir")]
    assert (status, len(headlines)) == (bool(complaints), len(complaints))
    assert all(words in line for words, line in zip(complaints, headlines))
    assert out.endswith("}\n\n// -----\n")


SCRIPT = """module attributes {transform.with_named_sequence} {
  func.func @f(%x: f32) -> f32 {
    %y = math.exp %x : f32 // expected-remark {{found it}}
    return %y : f32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %ops, "found it" : !transform.any_op
    // expected-error @below {{}}
    transform.loop.unroll %ops {factor = 2} : !transform.any_op
    transform.yield
  }
}"""


def test_a_scripts_remarks_and_errors_are_diagnostics(opt):
    assert opt(SCRIPT, "-transform-interpreter", "-verify-diagnostics") == (0, "", "")
    status, out, errors = opt(SCRIPT, "-transform-interpreter", "-mlir-print-ir-after-failure")
    assert (status, out) == (1, "")
    assert "t.mlir:3:5: remark: found it" in errors and "Failed (transform-interpreter)" in errors


def test_dumps_make_a_log_that_can_be_loaded(opt, tmp_path):
    passes = "-cse", "-canonicalize"
    log = opt(doubling(2), *passes, "-mlir-print-ir-before=cse", "-mlir-print-ir-after-all")[2]
    (tmp_path / "log").write_text(log)
    trace = mlirnb.load_dumps(tmp_path / "log")
    assert [step.pass_name for step in trace] == ["canonicalize"] and "constant 4" in str(trace.result)
    changes = opt(doubling(2), *passes, "-mlir-print-ir-after-all", "-mlir-print-ir-after-change")[2]
    assert (log.count("IR Dump"), changes.count("IR Dump")) == (3, 1)


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r"), ("", " \t\n")])
def test_load_all(tmp_path, start, end):
    ruled = doubling(1).replace("\n", '\n// ----------\n  vector.print str "// -----"\n', 1)
    text = f"{ruled}// -----\n{doubling(2)}// ----- // the last\n{doubling(3)}"
    (tmp_path / "t.mlir").write_bytes((start + text.replace("\n", end)).encode())
    assert [module.run() for module in mlirnb.load_all(tmp_path / "t.mlir")] == [2, 4, 6]


def test_load_all_on_an_empty_piece_and_an_invalid_one(tmp_path):
    (path := tmp_path / "t.mlir").write_text(f"// RUN: x\n// -----\n{INVALID}// -----\n{doubling(1)}")
    with pytest.raises(mlirnb.ParseError, match=r"^t.mlir:4:3"):
        mlirnb.load_all(path)
    with pytest.warns(UserWarning, match="t.mlir:4:3"):
        empty, last = mlirnb.load_all(path, skip_invalid=True)
    assert (str(empty), last.run()) == ("module {\n}\n", 2)


@pytest.mark.parametrize(
    "first, second, is_advised",
    [(doubling(1), doubling(2), True), ("#a = 1\n", "#a = 2\n", True), (doubling(1), INVALID, False)],
    ids=["symbols", "aliases", "neither"],
)
def test_load_advises_load_all_where_that_would_help(tmp_path, first, second, is_advised):
    (tmp_path / "t.mlir").write_text(f"{first}// -----\n{second}")
    with pytest.raises(mlirnb.ParseError) as caught:
        mlirnb.load(tmp_path / "t.mlir")
    assert ("load_all" in str(caught.value)) == is_advised
