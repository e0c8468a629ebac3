"""A mistake in MLIR text is pointed at, and what the message says to write is right."""

import random
import re
import subprocess

import numpy as np
import pytest

import mlirnb
from mlirnb.ir import reading
from mlirnb.ir.mistakes import MOST_REREAD, MOST_TRIALS

from helpers.slips import EXPLAINED, GENERIC, LOOPS, MENDED, SURPLUS, UNCLOSED

TOKEN = re.compile(r'"[^"]*"|[%@#^]?[\w.?]+|->|\S')


def refusal(text):
    with pytest.raises(mlirnb.ParseError) as caught:
        mlirnb.parse(text)
    return str(caught.value)


def explanation(marked):
    """The text, and a message that points at its mark."""
    before, _, after = marked.partition("‸")
    message, lines = refusal(before + after), before.split("\n")
    assert message.startswith(f"<text>:{len(lines)}:{len(lines[-1]) + 1}: ")
    assert message.split("\n")[2] == f"     | {' ' * len(lines[-1])}^"
    return before + after, message


def followed(text, message):
    """With the lines that the message offers, in place of the one that it shows."""
    lines, number = text.split("\n"), int(message.split(":")[1])
    lines[number - 1 : number] = re.findall(r"\n try \| (.*)", message)
    return "\n".join(lines)


def marked_line(marked):
    return next(line for line in marked.split("\n") if "‸" in line).strip()[-50:]


@pytest.mark.parametrize("marked", MENDED, ids=marked_line)
def test_the_line_that_is_offered_reads(marked):
    text, message = explanation(marked)
    assert MENDED[marked] in message.partition("\n")[0] and "\n try | " in message
    mlirnb.parse(followed(text, message))


def test_upstream_refuses_each_mistake_and_takes_each_offer(upstream):
    texts = [marked.replace("‸", "") for marked in MENDED]
    upstream.opt(
        "\n// -----\n".join(followed(text, refusal(text)) for text in texts), "", "--split-input-file"
    )
    texts += [marked.replace("‸", "") for marked in (*UNCLOSED, *SURPLUS, *EXPLAINED)]
    # It prints the pieces that it can read.
    command = [upstream.OPT, "--split-input-file"]
    done = subprocess.run(command, input="\n// -----\n".join(texts).encode(), capture_output=True)
    assert done.stdout.decode().replace("// -----", "").strip() == "" and done.stderr.count(b"error:") >= len(
        texts
    )


@pytest.mark.parametrize("marked", EXPLAINED, ids=marked_line)
def test_what_no_edit_mends_is_explained(marked):
    _, message = explanation(marked)
    assert EXPLAINED[marked] in message and " try | " not in message


@pytest.mark.parametrize("marked", UNCLOSED, ids=marked_line)
def test_the_indentation_tells_which_brace_is_open(marked):
    text, message = explanation(marked)
    opening, last, lines = message.split(":")[1], UNCLOSED[marked], text.split("\n")
    assert f"the {{ on line {opening} is never closed: write a }} after line {last}\n" in message
    mlirnb.parse("\n".join([*lines[:last], "}", *lines[last:]]))


@pytest.mark.parametrize("marked", SURPLUS, ids=marked_line)
def test_the_indentation_tells_which_brace_is_too_many(marked):
    assert "remove it" in explanation(marked)[1]
    mlirnb.parse(marked.replace("‸}", ""))


@pytest.mark.parametrize(
    "body, arguments, result",
    [
        ("%r = %x / 4\nreturn %r : f32", (3.0, 0), 0.75),
        ("%r = arith.subf 1e1, %x : f32\nreturn %r : f32", (3.0, 0), 7),
        ("%r = arith.mulf %x, %i : f32\nreturn %r : f32", (3.0, -2), -6),
        ("%r = %i * %x\nreturn %r : f32", (0.25, 2), 0.5),
        ("%r = arith.constant -inf : f32\nreturn %r : f32", (0.0, 0), -float("inf")),
        ("%c = %i < 0\n%r = arith.uitofp %c : i1 to f32\nreturn %r : f32", (0.0, -1), 1),
    ],
)
def test_the_offer_computes_what_was_meant(body, arguments, result):
    text = f"func.func @f(%x: f32, %i: i32) -> f32 {{\n{body}\n}}"
    assert mlirnb.parse(followed(text, refusal(text))).run(*arguments) == result


def test_many_mistakes_are_mended_one_by_one():
    text = """# The length of a vector.
func.func length(%v: vector<2xfloat32>) {
  x = %v[0];
  %y = %v[1]
  %xx = %x * %x  # squared
  %yy = arith.mul %y, %y : f32
  %sum = arith.addf %xx %yy
  %root = math.sqrt(%sum)
  return %root
}"""
    for _ in range(20):
        try:
            assert mlirnb.parse(text).run(np.float32([3, 4])) == 5
            return
        except mlirnb.ParseError as error:
            assert " try | " in str(error)
            text = followed(text, str(error))
    pytest.fail(text)


@pytest.mark.parametrize("text", [GENERIC, LOOPS], ids=["generic", "loops"])
def test_without_any_one_token_the_message_is_a_sentence_and_its_offer_reads(text):
    offers = 0
    for token in random.Random(0).sample(list(TOKEN.finditer(text)), 90):
        try:
            mlirnb.parse(broken := text[: token.start()] + text[token.end() :])
        except mlirnb.ParseError as error:
            message = str(error)
            assert re.match(r"<text>:\d+:\d+: (?!in |after )\S", message)
            assert not re.search(r"\{\w+\}", message)
            if " try | " in message:
                offers += 1
                mlirnb.parse(followed(broken, message))
    assert offers > 15


@pytest.mark.parametrize(
    "text", ["%", "^ x", "! x", "@ f", "@", "..", "#a", '"a.b"() () -> ()', "module { 1 }", "²"]
)
def test_no_half_sentence_of_xdsl_shows(text):
    headline = refusal(text).partition("\n")[0].partition(": ")[2]
    assert re.match("an? |expected |unexpected |invalid ", headline) and "first_char" not in headline


@pytest.mark.parametrize("text", ['"{}', 'module attributes {{a.b = "{}}} {{}}', '#a = #x.y<"{}\\q"> ?'])
def test_a_long_string_with_no_end_is_refused(text):
    assert refusal(text.format("word " * 200)).startswith("<text>:1:")


@pytest.fixture
def readings(monkeypatch):
    lengths, parse = [], reading.parse_module
    monkeypatch.setattr(
        reading, "parse_module", lambda source: lengths.append(len(source.text)) or parse(source)
    )
    return lengths


def test_valid_text_is_read_once(readings):
    mlirnb.parse(f"// float32; 1e-3 # .5 {{\n{LOOPS}")
    assert len(readings) == 1


@pytest.mark.parametrize("padding", [0, 100_000, 1_000_000])
def test_trials_are_few_and_a_long_text_still_gets_its_hint(readings, padding):
    numbers = "".join(f"%x{i} = arith.addf %x, {i}.0 : f32\n" for i in range(50))
    message = refusal(
        f"func.func @f(%x: f32) {{\n%y = arith.negf %x\n{numbers}return\n}}\n// {'.' * padding}"
    )
    assert message.startswith("<text>:2:19: arith.negf needs its type here: write `: f32`")
    assert len(readings) <= 1 + MOST_TRIALS and sum(readings[1:]) <= MOST_REREAD * 1.01
