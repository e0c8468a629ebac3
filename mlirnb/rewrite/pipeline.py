"""From what a user writes as a pipeline to a list of passes, and running them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, fields
from typing import Any, TypeAlias, get_type_hints

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern
from xdsl.transforms import get_all_passes
from xdsl.utils.arg_spec import parse_spec

from mlirnb.rewrite.foreign import PatternPass, XdslPass
from mlirnb.rewrite.passes import PASSES, PIPELINES, ConversionPass, Pass
from mlirnb.rewrite.pattern import Pattern, advice_on
from mlirnb.rewrite.runs import PassRun
from mlirnb.rewrite.session import RefusalListener, Session
from mlirnb.support.errors import PassError, suggestion

Pipeline: TypeAlias = "str | Pattern | RewritePattern | ModulePass | Pass | Sequence[Pipeline]"

ANCHORS = ("builtin.module", "func.func", "any")
ITEM = re.compile(r"""\s*(?P<name>[\w.-]+)\s*(?:(?P<opens>\()|\{(?P<options>(?:[^{}"]|"[^"]*")*)\})?""")
OPTION = re.compile(r"""([^\s=]+)(?:\s*=\s*("[^"]*"|(?:[^\s,]*,\s*)*[^\s,]*))?""")

BOOLEANS = {"true": True, "1": True, "": True, "false": False, "0": False}
OPTION_READERS: dict[Any, tuple[str, Callable[[str], Any]]] = {
    int: ("an integer", int),
    bool: ("true or false", BOOLEANS.__getitem__),
    float: ("a number", float),
    str: ("text", str),
    tuple[int, ...]: ("a list of integers", lambda text: tuple(map(int, text.split(","))) if text else ()),
}


def resolve(pipeline: Pipeline) -> list[Pass]:
    match pipeline:
        case str():
            return [pass_ for name, options in _items(pipeline) for pass_ in _named(name, options)]
        case Pass():
            return [pipeline]
        case Pattern():
            return [PatternPass(pipeline)]
        case RewritePattern():
            return [PatternPass(Pattern.from_xdsl(pipeline))]
        case ModulePass():
            return [XdslPass(pipeline)]
        case list() | tuple():
            return [pass_ for item in pipeline for pass_ in resolve(item)]
    raise PassError(
        f"a pipeline is a string, a pattern, a pass or a list of these, not {pipeline!r}{advice_on(pipeline)}"
    )


def run_passes(session: Session, passes: Sequence[Pass]) -> None:
    if session.history:
        session.runs = [PassRun(pass_.name, _known_patterns(pass_)) for pass_ in passes]
    for pass_ in passes:
        session.begin_pass(pass_.name)
        try:
            run_pass(session, pass_)
        except PassError:
            session.end_pass(has_failed=True)
            raise
        session.end_pass()


def run_pass(session: Session, pass_: Pass) -> None:
    """It fails if a user's pattern edits behind the rewriter's back. That may have been at any step, so all go."""
    patterns = pass_.patterns()
    if not (isinstance(pass_, PatternPass) or any(pattern.is_users for pattern in patterns)):
        pass_.run(session)
        return
    first_step, nodes = len(session.applications), session.tracker.nodes
    kinds = tuple(kind for pattern in patterns for kind in pattern.op_types)
    offered = [node.record for node in nodes.values() if isinstance(node.op, kinds)]
    pass_.run(session)
    if unreported := session.tracker.audit(session.module):
        edited = unreported.moved | unreported.modified
        deed = f"{pass_.name} changed {next(iter(edited)).name} behind the rewriter's back"
        for record in (*offered, *(nodes[op].record for op in edited if op in nodes)):
            session.blame(record, f"{deed}, so its steps were dropped")
        del session.applications[first_step:]
        raise PassError(
            f"{deed}. Make each edit through the rewriter, or call rewriter.notify_op_modified(op) after it"
        )


def _known_patterns(pass_: Pass) -> Sequence[Pattern] | None:
    try:
        patterns = pass_.patterns()
    except PassError:
        return None  # Its options are wrong, which is reported when its turn comes.
    return patterns if patterns or isinstance(pass_, ConversionPass) else None


def apply(module: ModuleOp, pipeline: Pipeline, on_refusal: RefusalListener | None = None) -> ModuleOp:
    """A changed copy."""
    passes, session = resolve(pipeline), Session(module, record=False)
    session.on_refusal = on_refusal
    names = [name for name, _ in _items(pipeline)] if isinstance(pipeline, str) else []
    session.verifies_our_steps = (
        len(names) != 1 or names[0] not in PIPELINES or not PIPELINES[names[0]].is_verified_once
    )
    run_passes(session, passes)
    if not session.verifies_our_steps and not session.tracker.is_valid():
        return apply(module, resolve(pipeline))  # Step by step, which names the pattern at fault.
    return session.module


def _items(text: str) -> Iterator[tuple[str, str]]:
    """Each pass's name and options. Anchors are dropped: every pass here runs on the whole module."""

    def error(expected: str) -> PassError:
        return PassError(
            f"expected {expected} in this pipeline:\n  {' '.join(text.splitlines())}\n  {' ' * position}^"
        )

    position = depth = 0
    while rest := text[position:].lstrip():
        position = len(text) - len(rest)
        if rest[0] == ",":
            position += 1
            continue
        if rest[0] == ")" and depth:
            position, depth = position + 1, depth - 1
            continue
        if not (item := ITEM.match(text, position)):
            raise error("the name of a pass")
        if item["opens"] and item["name"] not in ANCHORS:
            raise error("builtin.module(…) or func.func(…); options go in braces")
        position = item.end()
        if item["opens"]:
            depth += 1
            continue
        if text[position:].lstrip()[:1] not in ("", ",", ")"):
            raise error("'}' after the options" if text[position] == "{" else "',' between passes")
        yield item["name"], item["options"] or ""
    if depth:
        raise error("')'")


def _named(name: str, options: str) -> list[Pass]:
    if name in PIPELINES:
        return resolve(_spelt_out(name, options))
    if name in PASSES:
        return [_configured(PASSES[name], options)]
    theirs = get_all_passes()
    if name not in theirs:
        hint = suggestion(name, [*PIPELINES, *PASSES]) or suggestion(name, theirs)
        raise PassError(f"there is no pass named {name}{hint}")
    try:
        return [XdslPass(theirs[name]().from_spec(parse_spec(f"{name}{{{options}}}" if options else name)))]
    except Exception as error:
        raise PassError(f"the options of {name} are wrong: {error}") from None


def _spelt_out(name: str, options: str) -> str:
    pipeline, given = PIPELINES[name], {key: text.strip('"') for key, text in OPTION.findall(options)}
    if options.strip() and not pipeline.options:
        raise PassError(f"{name} takes no options. It stands for {pipeline.text()}")
    for key in given.keys() - pipeline.options.keys():
        raise PassError(f"{name} has no option {key}; it has {', '.join(pipeline.options)}")
    return pipeline.text(**{key: f'"{text}"' for key, text in given.items()})


def _configured(pass_type: type[Pass], options: str) -> Pass:
    known = {field.name.replace("_", "-"): field for field in fields(pass_type)}
    types, values = get_type_hints(pass_type), {}
    for key, text in OPTION.findall(options):
        if (field := known.get(key.replace("_", "-"))) is None:
            hint = suggestion(key, known) or f"; it has {', '.join(known) or 'none'}"
            raise PassError(f"{pass_type.name} has no option {key}{hint}")
        description, read = OPTION_READERS[types[field.name]]
        try:
            values[field.name] = read(text.strip('"'))
        except (ValueError, KeyError):
            raise PassError(
                f"the option {key} of {pass_type.name} must be {description}, not {text!r}"
            ) from None
    for key, field in known.items():
        if field.name not in values and field.default is MISSING and field.default_factory is MISSING:
            raise PassError(f"{pass_type.name} needs the option {key}, as in {pass_type.name}{{{key}=…}}")
    return pass_type(**values)
