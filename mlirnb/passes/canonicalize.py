"""`canonicalize`: simplifications that are always worth making."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects import affine, arith, memref, scf, tensor
from xdsl.ir import Operation
from xdsl.traits import HasCanonicalizationPatternsTrait
from xdsl.transforms.canonicalization_patterns import scf as scf_patterns

from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import (
    Registration,
    dialect_named,
    is_built_in,
    register_dialect,
    registration_of,
    registrations,
)
from mlirnb.ir.types import DYNAMIC, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.canonical import arithmetic, branches, casts, sizes, slices
from mlirnb.passes.canonical.affine import compose_affine
from mlirnb.passes.cleanup import erase_unused
from mlirnb.passes.folding import fold_constants
from mlirnb.passes.loops.foralls import drop_single_iterations
from mlirnb.passes.loops.unrolling import inline_single_iteration
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.passes import bound_to
from mlirnb.rewrite.pattern import as_patterns
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.spelling import Item
from mlirnb.rewrite.upstream import how_to_run_upstream
from mlirnb.support.errors import PassError, suggestion


@pattern
def fold_static_size(op: tensor.DimOp | memref.DimOp, rewriter: Rewriter) -> None:
    """The type already says what this size is."""
    shape, dimension = shape_of(op.source), constant_int(op.index)
    if dimension is None or dimension not in range(len(shape)) or shape[dimension] == DYNAMIC:
        raise NoMatch(
            f"the type of {name_of(op.source)} does not give the size of dimension {name_of(op.index)}"
        )
    rewriter.replace_with(op, Builder(rewriter).constant(shape[dimension]).value)


@pattern
def reuse_constant(op: arith.ConstantOp, rewriter: Rewriter) -> None:
    """An earlier constant is the same number."""
    if (earlier := rewriter.find_constant(op.value)) is None:
        raise NoMatch("no earlier scalar constant is the same")
    holder: Any = op
    while holder.parent is not earlier.owner.parent:
        holder = holder.parent_op()
        if not holder.name.startswith(("scf.", "affine.", "linalg.generic")):
            raise NoMatch(f"the {op_name(holder)} around it may need a constant of its own")
    rewriter.replace_with(op, earlier)


@pattern
def stop_carrying_unchanged(op: scf.ForOp | affine.ForOp, rewriter: Rewriter) -> None:
    """A value that every iteration passes on as it came is just the value that the loop started with."""
    block = op.body.block
    *bounds, initial = (group for name, group in adaptor_of(op).items() if name != "res")
    *_, terminator = block.ops
    arguments, yielded = list(block.args[1:]), list(terminator.operands)
    changing = [
        position
        for position, value in enumerate(yielded)
        if value not in (arguments[position], initial[position])
    ]
    if len(changing) == len(arguments):
        raise NoMatch("the body changes every value that the loop carries")
    rewriter.replace(terminator, terminator.create(operands=[yielded[position] for position in changing]))
    for position, argument in enumerate(arguments):
        if position not in changing:
            rewriter.replace_all_uses_with(argument, initial[position])
            rewriter.erase_block_argument(argument)
    carried = [initial[position] for position in changing]
    body = rewriter.move_region_contents_to_new_regions(op.body)
    loop = DECLARATIONS[op.name].create(
        [*bounds, carried], [x.type for x in carried], op.properties, attributes=op.attributes, regions=[body]
    )
    final = dict(zip(changing, rewriter.insert(loop).results))
    rewriter.replace_with(op, *(final.get(position, value) for position, value in enumerate(initial)))


CANONICALIZATIONS = {
    "arith": [fold_constants, *arithmetic.PATTERNS, reuse_constant],
    "cf": [branches.erase_true_assertion, branches.take_known_branch, *branches.ON_REGIONS],
    "func": [branches.call_directly],
    "index": [fold_constants],
    "math": [fold_constants],
    "scf": [
        stop_carrying_unchanged,
        inline_single_iteration,
        drop_single_iterations,
        sizes.make_ranges_static,
        casts.carry_static_shape,
        Pattern.from_xdsl(scf_patterns.IfPropagateConstantCondition(), scf.IfOp),
    ],
    "affine": [stop_carrying_unchanged, compose_affine],
    "linalg": [casts.infer_static_shapes],
    "memref": [fold_static_size, sizes.make_slice_static],
    "tensor": [
        fold_static_size,
        sizes.ask_size_of_source,
        sizes.make_slice_static,
        sizes.make_insertion_static,
        sizes.make_empty_static,
        sizes.make_pad_static,
        sizes.drop_pad_of_nothing,
        slices.drop_slice_of_whole,
        slices.take_what_was_inserted,
        slices.skip_overwritten_insertion,
        casts.merge_casts,
        casts.look_through_cast,
    ],
}
for _name, _patterns in CANONICALIZATIONS.items():
    register_dialect(dialect_named(_name), canonicalizations=_patterns)


def _canonicalizations(registration: Registration) -> list[Pattern]:
    """Those that it was registered with, and for a user's ops, those that they name by xDSL's trait."""
    dialect = registration.dialect
    patterns = as_patterns(registration.canonicalizations)
    if not is_built_in(dialect.name):
        for kind in dialect.operations:
            for trait in kind.get_traits_of_type(HasCanonicalizationPatternsTrait):
                patterns += [Pattern.from_xdsl(theirs, kind) for theirs in trait.get_patterns(kind)]
    return patterns


@register
@dataclass(frozen=True)
class Canonicalize(GreedyPass):
    """Applies each dialect's canonicalizations, which fold constants, use the identities of arithmetic, and simplify
    loops and branches. It makes sizes static where they are known, and erases what is unused.
    """

    name = "canonicalize"
    top_down: bool = field(default=True, metadata={"doc": "Start with the first op, and not with the last."})
    max_iterations: int = field(
        default=-1, metadata={"doc": "The most rounds over all ops, or -1 for no limit."}
    )
    max_num_rewrites: int = field(
        default=-1, metadata={"doc": "The most steps in one round, or -1 for no limit."}
    )
    test_convergence: bool = field(
        default=False, metadata={"doc": "Fail if the last round that is allowed still changes something."}
    )
    region_simplify: str = field(
        default="normal",
        metadata={
            "doc": "With `disabled`, blocks keep their unused arguments.",
            "choices": ("normal", "disabled"),
            "only_upstream": ("aggressive",),
        },
    )
    disable_patterns: str = field(default="", metadata={"doc": "Patterns to leave out, between commas."})
    enable_patterns: str = field(default="", metadata={"doc": "The only patterns to apply, between commas."})

    def run(self, session: Session) -> None:
        config = drivers.GreedyConfig(self.top_down, self.max_iterations, self.max_num_rewrites)
        has_converged = drivers.greedily(session, self.patterns_for(session.scope), config=config)
        if self.test_convergence and not has_converged:
            raise PassError(f"{self.name} does not converge with max-iterations={self.max_iterations}")

    def patterns(self) -> Sequence[Pattern]:
        return self._of(registrations())

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        """An older module keeps the canonicalizations that came with its ops."""
        present = filter(None, map(registration_of, {type(op) for op in module.walk()}))
        by_name = {registration.dialect.name: registration for registration in (*registrations(), *present)}
        return bound_to(module, self._of(by_name.values()))

    def _of(self, dialects: Iterable[Registration]) -> list[Pattern]:
        patterns = (pattern for registration in dialects for pattern in _canonicalizations(registration))
        every = [erase_unused.with_benefit(2), *dict.fromkeys(patterns)]
        enabled = self._named("enable-patterns", self.enable_patterns, every) or every
        disabled = self._named("disable-patterns", self.disable_patterns, every)
        if self.region_simplify == "disabled":
            disabled += [
                pattern for pattern in every if pattern.name == branches.erase_unused_block_arguments.name
            ]
        return [pattern for pattern in enabled if pattern not in disabled]

    def _named(self, option: str, text: str, patterns: Sequence[Pattern]) -> list[Pattern]:
        names, known = text.replace(",", " ").split(), [pattern.name for pattern in patterns]
        if unknown := next((name for name in names if name not in known), None):
            hint = suggestion(unknown, known, 0.8) or how_to_run_upstream(Item(self.name, f"{option}={text}"))
            raise PassError(f"mlirnb's {self.name} has no pattern named {unknown}{hint}")
        return [pattern for pattern in patterns if pattern.name in names]
