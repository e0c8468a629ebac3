"""The magic and tracebacks, as a real kernel shows them."""

import re
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

SETUP = '''
import numpy as np
from xdsl.dialects import arith
get_ipython().set_custom_exc((FloatingPointError,), lambda *_, **__: print("my handler"))
import mlirnb
m = mlirnb.parse("""func.func private @g(f32) -> f32
func.func @main(%x: f32) -> f32 {
  %y = arith.negf %x : f32
  %z = func.call @g(%y) : (f32) -> f32
  return %z : f32
}""")
def helper(x):
    return {}["no such key"]
@mlirnb.pattern
def faulty(op: arith.NegfOp, rewriter):
    helper(op)
'''
OUR_FRAME = re.compile(r"mlirnb[/\\][\w/\\]+\.py|contextlib|interactiveshell")


@pytest.fixture(scope="module")
def run():
    """Gives all that a cell shows, without colours."""
    manager, client = start_new_kernel()

    def run(cell):
        shown = []

        def collect(message):
            content = message["content"]
            shown.extend([*content.get("traceback", ()), content.get("text", "")])
            shown.append(content.get("data", {}).get("text/plain", ""))

        client.execute_interactive(cell, output_hook=collect, timeout=120, stop_on_error=False)
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(shown)).strip()

    try:
        assert run(SETUP) == ""
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_magic_needs_no_load_ext_and_takes_one_quietly(run):
    cell = "%%mlir one\nfunc.func @f() -> i32 {\n  %0 = arith.constant 7 : i32\n  return %0 : i32\n}"
    assert "arith.constant 7" in run(cell) and run("print(one.run())") == "7"
    assert run("%load_ext mlirnb") == ""
    assert "arith.constant 7" in run(cell)


@pytest.mark.parametrize("above, margin", [("", ""), ("\n", ""), ("\n  \n\n", ""), ("\n", "    ")])
def test_positions_are_those_on_screen(run, above, margin):
    lines = ["%%mlir bad", "", "func.func @f(%x: float32) {", "  return", "}"]
    shown = run(above + "\n".join(margin + line for line in lines))
    line, column = above.count("\n") + 3, len(margin) + 18
    assert shown.startswith(f"ParseError: bad:{line}:{column}: float32 is not a type")
    assert len(shown.split("\n")) == 4


def test_a_call_of_the_magic_counts_from_its_own_text(run):
    shown = run("\n\n\nget_ipython().run_cell_magic('mlir', 'bad', 'nonsense')")
    assert "bad:2:1:" in shown


@pytest.mark.parametrize(
    "call, words",
    [
        ("mlirnb.parse('nonsense')", "ParseError: <text>:1:1"),
        ("m.apply('no-such-pass')", "PassError: "),
        ("m.run(1.0, 2.0)", "RunError: "),
        ("m.run(1.0)", "@g is declared"),
        ("m.constant('%7')", "Error: the module has no constant"),
        ("mlirnb.parse(3)", "TypeError: parse takes MLIR text"),
        ("m.compile(threads=0)", "ValueError: threads must"),
        ("m.trace('cse')[99]", "IndexError: there is no step 99"),
        ("mlirnb.load('./no such file.mlir')", "FileNotFoundError: "),
        ("mlirnb.load_dumps('no such file.log')", "FileNotFoundError: "),
    ],
)
def test_a_users_mistake_shows_the_users_lines_only(run, call, words):
    run(f"def mine():\n    return {call}")
    shown = run("first = 1\nsecond = mine()")
    assert words in shown and "-> 2 second = mine()" in shown and f"-> 2     return {call}" in shown
    assert not OUR_FRAME.search(shown) and "That caused" not in shown


@pytest.mark.parametrize(
    "call, words", [("m.apply(faulty)", "PassError: "), ("m.run(1.0, library={'g': helper})", "RunError: ")]
)
def test_the_users_code_that_raised_is_shown(run, call, words):
    cause, _, error = run(call).partition("That caused this error")
    assert re.search(r'-> \d+ +return \{\}\["no such key"\]', cause) and "KeyError" in cause
    assert f"-> 1 {call}" in error and words in error
    assert not OUR_FRAME.search(cause + error)


@pytest.mark.parametrize(
    "target, call, file",
    [
        ("mlirnb.core.module.print_module", "str(m)", "module.py"),
        ("mlirnb.rewrite.session.Rewriter.reset", "m.apply('canonicalize')", "session.py"),
    ],
)
def test_a_bug_of_ours_keeps_its_traceback(run, target, call, file):
    shown = run(f"from unittest.mock import patch\nwith patch({target!r}, None):\n    {call}")
    assert "TypeError: 'NoneType' object is not callable" in shown and file in shown


def test_a_bug_in_one_of_our_patterns_keeps_its_traceback(run):
    constant = (
        "func.func @f() -> f32 { %a = arith.constant 1.0 : f32 %b = math.exp %a : f32 return %b : f32 }"
    )
    shown = run(
        "from unittest.mock import patch\nwith patch('mlirnb.rewrite.rewriter.Rewriter.insert', None):\n"
        f"    mlirnb.parse({constant!r}).apply('convert-math-to-libm')"
    )
    cause, _, error = shown.partition("That caused this error")
    assert OUR_FRAME.search(cause) and "not callable" in cause and "PassError" in error


def test_other_errors_are_left_alone(run):
    assert run("raise FloatingPointError") == "my handler"
    assert "decoder.py" in run("import json\njson.loads('?')")
    shown = run("def predicate(module):\n    raise ValueError('mine')\nm.reduce(predicate)")
    assert "ValueError: mine" in shown and "raise ValueError" in shown


def test_verbose_mode_shows_every_frame(run):
    run("%xmode Verbose")
    shown = run("mlirnb.parse(3)")
    run("%xmode Context")
    assert OUR_FRAME.search(shown)


def test_outside_ipython_it_is_not_imported():
    subprocess.run(
        [sys.executable, "-c", "import sys, mlirnb; assert 'IPython' not in sys.modules"], check=True
    )
