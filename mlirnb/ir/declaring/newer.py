"""What MLIR has gained since version 22, by which our rows go.

A property that we know to be a hint becomes an ordinary attribute. MLIR 22 keeps that, and a later version takes it
for the property again. An op with any other new property is treated like one of a dialect that we lack: it is kept as
it stands, and neither rewritten nor run.
"""

from collections.abc import Collection
from dataclasses import dataclass

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Operation

from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType
from mlirnb.support.errors import suggestion


@dataclass(frozen=True)
class NewerProperty:
    kind: str
    """As in a signature. At its default, if it has one, the op means what it did, and the property is dropped."""
    is_hint: bool
    """Whether it is right to ignore it: it promises something, or allows more results."""

    @property
    def type(self) -> PropertyType:
        name, _, default = self.kind.partition("=")
        return PROPERTY_TYPES[name].with_default(default)

    @property
    def default(self) -> Attribute | None:
        return self.type.default


def _rows(ops: str, properties: str, *, is_hint: bool = True) -> list[tuple[str, str, NewerProperty]]:
    named = [entry.partition(":") for entry in properties.split()]
    return [
        (op, name, NewerProperty(kind or "flag", is_hint)) for op in ops.split() for name, _, kind in named
    ]


_OF_LLVM_FUNCTIONS = """allocsize:any cold default_func_attrs:any hot minsize modular_format:any nobuiltins:any
    no_caller_saved_registers nocallback noduplicate noreturn optsize returns_twice save_reg_params
    uniform_work_group_size zero_call_used_regs:any"""
_CONSTRAINED = (
    f"llvm.intr.experimental.constrained.{name}" for name in ("fpext", "fptrunc", "sitofp", "uitofp")
)
_MASKED = " ".join(f"llvm.intr.masked.{name}" for name in ("load", "store", "gather", "scatter"))

# fmt: off
_ROWS = [
    *_rows("arith.extui arith.index_castui arith.uitofp", "nonNeg"),
    *_rows("arith.addf arith.subf arith.mulf arith.divf math.fma", "roundingmode:rounding", is_hint=False),
    *_rows("vector.contract vector.multi_reduction", "fastmath:fastmath"),
    *_rows("memref.load", "invariant:bool=false"),
    *_rows("affine.load affine.store affine.vector_load affine.vector_store", "alignment:i64"),
    *_rows("affine.dma_start affine.dma_wait", "src_map:map dst_map:map tag_map:map"),
    *_rows("scf.parallel", "unsignedCmp", is_hint=False),
    *_rows("tosa.cast", "input_unsigned:bool=false", is_hint=False),
    *_rows("tosa.variable llvm.mlir.global llvm.mlir.alias llvm.comdat llvm.comdat_selector", "sym_visibility:string"),
    *_rows("builtin.module func.func", "dlti:any"),
    *_rows("transform.loop.peel", "partial_as_if:bool=false", is_hint=False),
    *_rows("transform.structured.specialize", "emit_category:bool=false", is_hint=False),
    *_rows("transform.structured.tile_using_for transform.structured.fuse transform.structured.fuse_into_containing_op",
           "inner_tile_alignments:i64s=[]"),
    *_rows(" ".join(["llvm.fpext llvm.fptrunc", *_CONSTRAINED]), "fastmathFlags:llvm_fastmath"),
    *_rows("llvm.mlir.global llvm.mlir.alias", "tls_mode:tls_mode"),
    *_rows("llvm.mlir.global", "absolute_symbol:any associated:any"),
    *_rows("llvm.func", f"""{_OF_LLVM_FUNCTIONS} disable_tail_calls:any function_metadata:any use_sample_profile:any
           sample_profile_suffix_elision_policy:any denormal_fpenv:any"""),
    *_rows("llvm.call", f"{_OF_LLVM_FUNCTIONS} builtin nobuiltin trap_func_name:any"),
    *_rows("llvm.load", "noundef range:any"),
    *_rows("llvm.getelementptr", "inrange:any"),
    *_rows("llvm.atomicrmw", "ignore_denormal_mode"),
    *_rows("llvm.inline_asm", "convergent"),
    *_rows(_MASKED, "access_groups:any alias_scopes:any noalias_scopes:any tbaa:any"),
    *_rows("llvm.intr.masked.store", "nontemporal"),
]
# fmt: on
NEWER_PROPERTIES = {op: {name: row for other, name, row in _ROWS if other == op} for op, _, _ in _ROWS}
"""Those of MLIR 24, by op."""
NEWER_OPS = frozenset(
    """arith.convertf arith.flush_denormals arith.maximumnumf arith.minimumnumf arith.subui_extended
    linalg.scaled_contract tosa.argmin tosa.assert_equal_shape tosa.avg_pool2d_adaptive tosa.conv2d_block_scaled
    tosa.matmul_t tosa.max_pool2d_adaptive tosa.reshape_block_scaled tosa.row_gather
    tosa.row_gather_block_scaled""".split()
)
"""Those that MLIR 24 has added to dialects in which an unknown op is otherwise a mistake."""
GAINED_OPERANDS = frozenset(["transform.structured.tile_using_for", "transform.structured.fuse"])
"""In MLIR 24's generic form these have more groups of operands, and are kept as an op with an unknown property is."""
TAKE_ANY_DICTIONARY = frozenset(
    """builtin.module func.func llvm.func llvm.call llvm.mlir.global llvm.mlir.alias affine.load affine.store
    affine.vector_load affine.vector_store affine.dma_start affine.dma_wait""".split()
)
"""MLIR 24 refuses a property in the `{…}` of other ops' custom syntax."""


def nearest_property(name: str, known: Collection[str]) -> str:
    """A question, if `name` looks more like a slip than like something new."""
    return suggestion(name, known, 0.8)


def set_aside_newer_properties(op: Operation) -> None:
    for name, newer in NEWER_PROPERTIES.get(op.name, {}).items():
        if name in op.properties:
            value = op.properties.pop(name)
            if value != newer.default:
                op.attributes[name] = value
    if "tls_mode" in newer_entries(op.name, op.attributes):
        op.properties["thread_local_"] = UnitAttr()


def newer_entries(op_name: str, attributes: dict[str, Attribute]) -> dict[str, NewerProperty]:
    """Those of an op's attributes that a newer MLIR has as properties."""
    known = NEWER_PROPERTIES.get(op_name) if attributes else None
    if not known:
        return {}
    return {
        name: known[name] for name in attributes if name in known and attributes[name] != known[name].default
    }
