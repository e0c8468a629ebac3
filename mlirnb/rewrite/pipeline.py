"""From what a user writes as a pipeline to a list of passes, and running them."""

from collections.abc import Sequence
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern
from xdsl.transforms import get_all_passes
from xdsl.utils.arg_spec import parse_spec

from mlirnb.rewrite.foreign import PatternPass, XdslPass
from mlirnb.rewrite.options import configured, require_nothing_asked
from mlirnb.rewrite.passes import PASSES, PIPELINES, ConversionPass, Pass
from mlirnb.rewrite.pattern import Pattern, advice_on
from mlirnb.rewrite.runs import PassRun
from mlirnb.rewrite.session import RefusalListener, Session
from mlirnb.rewrite.spelling import Item, items_in, options_in
from mlirnb.rewrite.upstream import how_to_run_upstream, upstream_options, upstream_passes
from mlirnb.support.errors import PassError, suggestion

Pipeline: TypeAlias = "str | Pattern | RewritePattern | ModulePass | Pass | Sequence[Pipeline]"

ANCHORS = ("builtin.module", "func.func", "any")


def resolve(pipeline: Pipeline) -> list[Pass]:
    match pipeline:
        case str():
            return [pass_ for item in items_in(pipeline) for pass_ in _named(item)]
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
        session.runs = [PassRun(pass_, _known_patterns(pass_)) for pass_ in passes]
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
    names = [item.name for item in items_in(pipeline)] if isinstance(pipeline, str) else []
    session.verifies_our_steps = (
        len(names) != 1 or names[0] not in PIPELINES or not PIPELINES[names[0]].is_verified_once
    )
    run_passes(session, passes)
    if not session.verifies_our_steps and not session.tracker.is_valid():
        return apply(module, resolve(pipeline))  # Step by step, which names the pattern at fault.
    return session.module


def _named(item: Item) -> list[Pass]:
    """Anchors are dropped: every pass here runs on the whole module."""
    name = item.name
    if anchor := next((anchor for anchor in item.anchors if anchor not in ANCHORS), None):
        if hint := suggestion(anchor, ANCHORS, 0.8):
            raise PassError(f"a pass cannot be nested in {anchor}{hint}")
        raise PassError(f"mlirnb cannot confine {name} to each {anchor}.{how_to_run_upstream(item)}")
    if name in PIPELINES:
        return resolve(_spelt_out(item))
    if name in PASSES:
        return [configured(PASSES[name], item)]
    theirs, upstream = get_all_passes(), upstream_passes()
    if name in theirs:
        try:
            return [XdslPass(theirs[name]().from_spec(parse_spec(str(Item(name, item.options)))))]
        except Exception as error:
            hint = how_to_run_upstream(item) if name in upstream else ""
            raise PassError(f"the options of {name} are wrong: {error}{hint}") from None
    if name in upstream:
        raise PassError(
            f"there is no pass named {name} in mlirnb, but MLIR has one.{how_to_run_upstream(item)}"
        )
    ours = [*PIPELINES, *PASSES]
    hint = (
        suggestion(name, [*ours, *upstream, *theirs], 0.85)
        or suggestion(name, ours)
        or suggestion(name, theirs)
    )
    raise PassError(f"there is no pass named {name}{hint}")


def _spelt_out(item: Item) -> str:
    pipeline, given = PIPELINES[item.name], {}
    if item.options and not pipeline.options and not upstream_options(item.name):
        raise PassError(f"{item.name} takes no options. It stands for {pipeline.text()}")
    for key, text in options_in(item.options):
        if key in pipeline.options:
            given[key] = f'"{text}"'
        else:
            require_nothing_asked(item, key, text, pipeline.options)
    return pipeline.text(**given)
