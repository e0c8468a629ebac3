"""Reads the cases of an MLIR test file. They are split by `// -----`, and each opens with what it shows.

| Directive | Meaning |
|---|---|
| `RUN: pipeline` | What is applied. Each case has one. |
| `CHECK: …`, `CHECK-NEXT: …` and so on | The result, for FileCheck. With none, the module must not change. |
| `expected-remark @below {{pattern: reason}}` | That pattern declines the next op, and its reason holds these words. |
| `expected-error @below {{words}}` | The conversion fails, and says this of the next op. |
| `expected-error {{words}}` | The pipeline fails, and says this. |
| `ARGS: %n = 7; %rows = [2, 0]; %x = 1x3; %y = 4x` | One run, with these values or shapes. The rest is seeded. |
| `TARGET: avx512` | The target that the passes take for the host. It is AVX2 by default, on any machine. |
| `NO-VALUES: why` | The module cannot run, so its results are not compared. |
"""

import re
from dataclasses import dataclass, field

from mlirnb.target.targets import TARGETS

SEPARATOR = "// -----"
CHECK = re.compile(r"CHECK(-(NEXT|SAME|NOT|DAG|LABEL|COUNT-\d+))?: +\S.*")
SETTING = re.compile(r"(?P<name>RUN|ARGS|TARGET|NO-VALUES): (?P<text>\S.*)")
EXPECTATION = re.compile(r"expected-(?P<kind>remark|error) (?P<below>@below )?\{\{(?P<words>.+)\}\}")
MEANT_AS_A_DIRECTIVE = re.compile(r"CHECK|RUN:|expected-|^[\w-]+:")


class MalformedCase(Exception):
    pass


@dataclass(frozen=True)
class Expectation:
    words: str
    line: int | None
    """Of the op that it is about, if any."""


@dataclass(eq=False)
class Case:
    file_name: str
    first_line: int
    text: str
    """After as many empty lines as precede it in its file, so that messages give the file's own lines."""
    title: str = ""
    pipeline: str = ""
    target: str = "avx2"
    has_checks: bool = False
    has_values: bool = True
    argument_lines: list[str] = field(default_factory=list)
    remarks: list[Expectation] = field(default_factory=list)
    errors: list[Expectation] = field(default_factory=list)

    def __str__(self):
        return f"{self.file_name}:{self.first_line}"


def load_cases(path):
    return read_cases(path.read_text(encoding="utf-8"), path.name)


def read_cases(text, file_name):
    cases, lines_before = [], 0
    for piece in text.split(f"\n{SEPARATOR}\n"):
        padding = "\n" * lines_before
        cases.append(_read_case(padding + piece, file_name))
        lines_before += piece.count("\n") + 2  # its last line and the separator
    return cases


def _read_case(text, file_name):
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    case = Case(file_name, min(lines, default=0), text)
    code_lines = [number for number, line in lines.items() if not line.startswith("//")]
    for number, line in lines.items():
        if number in code_lines:
            if "//" in line:
                raise MalformedCase(f"{file_name}:{number}: a comment needs a line of its own")
            continue
        next_op = next((other for other in code_lines if other > number), None)
        _read_comment(case, line.removeprefix("//").strip(), number, next_op)
    if not case.title:
        raise MalformedCase(f"{case}: it does not open with a line on what it shows")
    if not case.pipeline:
        raise MalformedCase(f"{case}: it has no RUN line")
    if not (case.has_checks or case.remarks or case.errors):
        raise MalformedCase(f"{case}: it has no CHECK line and no expectation")
    if case.has_checks and case.errors:
        raise MalformedCase(f"{case}: a pipeline that fails has no result to check")
    return case


def _read_comment(case, comment, number, next_op):
    place = f"{case.file_name}:{number}"
    if CHECK.fullmatch(comment):
        case.has_checks = True
    elif setting := SETTING.fullmatch(comment):
        _read_setting(case, setting["name"], setting["text"], place)
    elif expected := EXPECTATION.fullmatch(comment):
        line = next_op if expected["below"] else None
        if line is None and (expected["below"] or expected["kind"] == "remark"):
            raise MalformedCase(f"{place}: it needs @below, and an op there")
        expectations = case.remarks if expected["kind"] == "remark" else case.errors
        expectations.append(Expectation(expected["words"], line))
    elif MEANT_AS_A_DIRECTIVE.search(comment):
        raise MalformedCase(f"{place}: unknown directive: {comment}")
    elif number == case.first_line:
        case.title = comment


def _read_setting(case, name, text, place):
    match name:
        case "RUN" if case.pipeline:
            raise MalformedCase(f"{place}: a case has only one RUN line")
        case "RUN":
            case.pipeline = text
        case "ARGS":
            case.argument_lines.append(text)
        case "TARGET" if text not in TARGETS:
            raise MalformedCase(f"{place}: unknown target; there are {', '.join(TARGETS)}")
        case "TARGET":
            case.target = text
        case "NO-VALUES":
            case.has_values = False
