"""Reading and printing locations, and what they say of layers and lines."""

import pickle
import subprocess

import pytest

import mlirnb
from mlirnb.cli import main
from mlirnb.ir.sites import site_of

from helpers.common import function
from helpers.named_models import named_model
from helpers.oracle import OPT

SITE = "/venv/lib/python3.12/site-packages"
EVERY_KIND = """#early = loc("ps['w']")
module {
  func.func @main(%arg0: tensor<4xf32> {a.b} loc(#early), %n: index loc(#name)) -> tensor<4xf32> {
    %a = math.exp %arg0 : tensor<4xf32> loc(#op)
    %b = math.exp %a : tensor<4xf32> loc("g.py":3:4 to 5:6)
    %c = math.exp %b : tensor<4xf32> loc(fused<"why">["a\\"b\\n", unknown, "h.py":7])
    %d = linalg.map ins(%c : tensor<4xf32>) outs(%c : tensor<4xf32>) (%e: f32 loc(#name), %o: f32 loc(#name)) {
      linalg.yield %e : f32 loc(#none)
    } loc("map")
    cf.br ^next(%d : tensor<4xf32>) loc(#op)
  ^next(%r: tensor<4xf32> loc("result")):
    return %r : tensor<4xf32>
  } loc(#none)
} loc(#none)
#none = loc(unknown)
#place = loc("f.py":3:4 to :17)
#name = loc("f"(#place))
#op = loc("jit(f)/mlp/exp"(callsite(#name at "main"("f.py":9:0))))
"""


def located(location, aliases=""):
    text = f"func.func @main(%x: f32) -> f32 {{\n%y = math.exp %x : f32 loc({location})\nreturn %y : f32 }}\n"
    return mlirnb.parse(text + aliases)


def site(location, aliases=""):
    return site_of(next(op for op in located(location, aliases).op.walk() if op.name == "math.exp").location)


def test_every_kind_of_location_is_printed_and_read_again():
    module = mlirnb.parse(EVERY_KIND)
    text = module.text(locations=True)
    for kept in (
        '"f.py":3:4 to :17)',
        '"g.py":3:4 to 5:6)',
        'fused<"why">[',
        "ps['w']",
        '"result"',
        '"<text>":12:5',
    ):
        assert kept in text
    assert text.count('"jit(f)/mlp/exp"') == 1
    assert f"{mlirnb.parse(text):loc}" == f"{mlirnb.Module(module.op):loc}" == text
    assert f"{module}" == module.text() == str(mlirnb.parse(text)) and "loc(" not in str(module)
    with pytest.raises(ValueError, match="the only format of a module is 'loc'"):
        format(module, "x")


def test_an_unknown_location_stays_unknown():
    text = f"{located('unknown'):loc}"
    assert "loc(unknown)" in text and f"{mlirnb.parse(text):loc}" == text


def test_a_state_of_a_trace_keeps_the_locations_of_arguments():
    module = mlirnb.parse(EVERY_KIND)
    assert "ps['w']" in f"{module.trace('linalg-generalize-named-ops').result:loc}"


@pytest.mark.usefixtures("upstream")
def test_mlir_opt_reads_the_same_locations(tmp_path):
    def as_mlir_prints(text):
        command = [OPT, "--mlir-print-debuginfo", "--mlir-print-local-scope"]
        return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout

    theirs = as_mlir_prints(mlirnb.parse(EVERY_KIND).text(locations=True))
    assert 'loc("jit(f)/mlp/exp"(callsite("f"("f.py":3:4 to :17) at "main"("f.py":9:0))))' in theirs
    optimized = named_model(tmp_path).apply("optimize")
    again = mlirnb.parse(as_mlir_prints(f"{optimized:loc}"))
    calls = [
        [site_of(op.location) for op in x.op.walk() if op.name == "func.call"] for x in (optimized, again)
    ]
    assert calls[0] == calls[1] and len(set(calls[0])) == 5


def test_the_command_line_prints_locations_when_asked(tmp_path, capsys):
    (file := tmp_path / "f.mlir").write_text(EVERY_KIND)
    for flags, count in ([], 0), (["--mlir-print-debuginfo"], 1):
        assert main(["opt", str(file), "-p", "cse", *flags]) == 0
        assert capsys.readouterr().out.count("jit(f)/mlp/exp") == count


@pytest.mark.parametrize(
    "name, layer",
    [
        ("encoder/layer.0/linear", "encoder/layer.0"),
        ("/encoder/layer.0/MatMul", "encoder/layer.0"),
        ("model/conv/Relu;model/other/BiasAdd", "model/conv"),
        ("backbone/body/transpose/conv2d", "backbone/body/transpose"),
        ("linear", None),
        ("jit(f)/transpose", None),
        ("jit(f)/vmap()/i,i->/dot_general", None),
        ("jit(f)/jvp(a/b)/jit(inner)/jit(relu)", "a/b/inner"),
        ("jit(f)/transpose(jvp(a))/b/transpose(jvp(c))/mul", "backward/a/b/c"),
        ("jit(f)/rnn/while/body/closed_call/cond/branch_1_fun/checkpoint/cell/tanh", "rnn/cell"),
    ],
)
def test_the_layer_in_a_name(name, layer):
    assert site(f'"{name}"').layer == layer


@pytest.mark.parametrize(
    "files, chosen",
    [
        (
            [f"{SITE}/torch/nn/linear.py", f"{SITE}/transformers/bert.py", "/home/me/mine.py", "top.py"],
            "mine.py:3",
        ),
        (["torch/nn/linear.py", f"{SITE}/transformers/bert.py", "<frozen runpy>"], "bert.py:2"),
        ([f"{SITE}/jax/_src/lax.py", f"{SITE}/flax/linen.py"], "lax.py:1"),
        (["C:\\\\venv\\\\Lib\\\\site-packages\\\\torch\\\\a.py", "C:\\\\me\\\\net.py"], "net.py:2"),
        ([mlirnb.__file__.replace("\\", "/"), "torch_tricks/net.py"], "net.py:2"),
    ],
)
def test_the_line_is_the_users_own(files, chosen):
    *inner, last = (f'"{file}":{line}:0' for line, file in enumerate(files, 1))
    stack = "".join(f"callsite({place} at " for place in inner) + last + ")" * len(inner)
    assert str(site(f'"a/b"({stack})').line) == str(site(stack).line) == chosen


def test_a_lines_text_follows_its_file_and_is_only_read_from_python(tmp_path):
    for name in ("a.py", "notes.txt"):
        (tmp_path / name).write_text("\n    é = f(x) + 1\n", encoding="utf-8")
    line = site(f'"{tmp_path.as_posix()}/a.py":2:9 to :13').line
    assert (line.text, line.pieces()) == ("é = f(x) + 1", ("é = ", "f(x)", " + 1"))
    (tmp_path / "a.py").write_text("\npass\n")
    assert line.text == "pass"
    for place in (
        f'"{tmp_path.as_posix()}/notes.txt":2',
        '"gone.py":2',
        f'"{tmp_path.as_posix()}/a.py":9',
        '"\\00.py":1',
    ):
        assert site(f'"a/b"({place})').line.text == ""


def deep_locations():
    yield 'callsite("f.py":1:0 at ' * 3000 + '"g.py":2:0' + ")" * 3000, ""
    chain = "".join(f'#a{i + 1} = loc(callsite("f.py":1:0 at #a{i}))\n' for i in range(3000))
    yield '"a/b"(#a3000)', f'#a0 = loc("g.py":2:0)\n{chain}'
    doubling = "".join(f"#a{i + 1} = loc(fused[#a{i}, callsite(#a{i} at #a{i})])\n" for i in range(80))
    yield "#a80", f'#a0 = loc("a/b"("f.py":1:0))\n{doubling}'


@pytest.mark.parametrize("location, aliases", list(deep_locations()), ids=["inline", "aliases", "doubling"])
def test_a_location_may_be_deep_or_share_its_parts(location, aliases):
    module = located(location, aliases)
    trace = module.trace(["convert-math-to-libm", "cse"])
    assert trace.find("f.py:1")[0].python_line.number == 1 and "f.py:1" in repr(trace.explain("%y"))
    assert len(f"{trace.result:loc}") < 200_000 and module.graph().svg
    assert module.diff(mlirnb.parse(f"{trace.result:loc}"))


@pytest.mark.parametrize(
    "location, aliases, message",
    [
        ("#a", "", "2:28: the location #a is not defined"),
        ("fused[#a, #b]", "#a = loc(unknown)", "the location #b is not defined"),
        ("#a", "#a = 3 : i32", "#a is not a location"),
        ('callsite("a" "b")', "", "'at'"),
    ],
)
def test_a_wrong_location_is_pointed_at(location, aliases, message):
    with pytest.raises(mlirnb.ParseError, match=message):
        located(location, aliases)


def test_a_failure_with_a_line_can_go_to_another_process():
    module = function(
        "(%x: i32) -> i32", '%y = arith.divsi %x, %x : i32 loc("a/div"("f.py":1:0))\nreturn %y : i32'
    )
    with pytest.raises(mlirnb.RunError, match=r"arith.divsi at <text>:2:1 \(a, f.py:1\): ") as caught:
        module.run(0)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
