"""The keywords of the llvm dialect, and the types of the properties that hold them.

Any other attribute, such as an alias scope, a loop annotation or debug information, is kept as text.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects.builtin import (
    BytesAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    f64,
    i8,
    i32,
    i64,
)
from xdsl.dialects.llvm import (
    CallingConventionAttr,
    FastMathAttr,
    LinkageAttr,
    OverflowAttr,
    TailCallKind,
    TailCallKindAttr,
)
from xdsl.ir import Attribute

from mlirnb.dialects.llvm.types import LLVMFunctionType
from mlirnb.ir.amendments import peek, unverified
from mlirnb.ir.attribute_syntax import READERS, WRITERS
from mlirnb.ir.choices import read_word
from mlirnb.ir.declaring.properties import (
    PROPERTY_TYPES,
    PropertyType,
    array_of,
    instance,
    number,
    numbered,
    stripped,
)
from mlirnb.ir.verbatim import Verbatim

INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true".split()
ATOMIC_OPERATIONS = """xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap
    usub_cond usub_sat fmaximum fminimum""".split()
ORDERINGS = {
    "not_atomic": 0,
    "unordered": 1,
    "monotonic": 2,
    "acquire": 4,
    "release": 5,
    "acq_rel": 6,
    "seq_cst": 7,
}
ROUNDINGS = {"towardzero": 0, "tonearest": 1, "upward": 2, "downward": 3, "tonearestaway": 4, "dynamic": 7}
OVERFLOW_BITS = {"nsw": 1, "nuw": 2}
NO_WRAP_BITS = {"inbounds": 3, "inbounds_flag": 1, "nusw": 2, "nuw": 4}
"""Of `llvm.getelementptr`."""
FAST_MATH_FLAGS = "nnan ninf nsz arcp contract afn reassoc".split()
LINKAGES = """external available_externally linkonce linkonce_odr weak weak_odr appending internal private
    extern_weak common""".split()
CALLING_CONVENTIONS = """ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc
    tailcc cfguard_checkcc swifttailcc x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc
    msp430_intrcc x86_thiscallcc ptx_kernelcc ptx_devicecc spir_funccc spir_kernelcc intel_ocl_bicc x86_64_sysvcc
    win64cc x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc avr_builtincc amdgpu_vscc amdgpu_gscc amdgpu_cscc
    amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc amdgpu_lscc amdgpu_escc aarch64_vectorcallcc
    aarch64_sve_vectorcallcc wasm_emscripten_invokecc amdgpu_gfxcc m68k_intrcc""".split()
ATTRIBUTES = (CallingConventionAttr, FastMathAttr, LinkageAttr, OverflowAttr, TailCallKindAttr)


def words_of(bits: int, meanings: Mapping[str, int]) -> list[str]:
    words = []
    for word, own in meanings.items():
        if bits & own == own:
            words.append(word)
            bits &= ~own
    return words


def _coded(codes: Mapping[str, int]) -> PropertyType:
    """Keywords that are stored as numbers."""
    words = {code: word for word, code in codes.items()}
    return PropertyType(
        f"an i64 that is one of {', '.join(map(str, words))}",
        lambda a: isinstance(a, IntegerAttr) and a.type == i64 and a.value.data in words,
        lambda parser: IntegerAttr(codes[read_word(parser, tuple(codes))], i64),
        lambda printer, attribute: printer.print_string(words[attribute.value.data]),
        starts=lambda token: token.text in codes,
    )


def _quoted(words: Sequence[str]) -> PropertyType:
    return replace(
        numbered(words), write=lambda printer, a: printer.print_string_literal(words[a.value.data])
    )


def _bits(meanings: Mapping[str, int], opening: str, separator: str, closing: str) -> PropertyType:
    """Flags that are stored as the bits of one number."""
    known = {"none": 0, **meanings}

    def read(parser: Any) -> Attribute:
        if opening:
            parser.parse_punctuation(opening)
        bits = known[read_word(parser, tuple(known))]
        while parser.parse_optional_punctuation(separator.strip()):
            bits |= known[read_word(parser, tuple(known))]
        if closing:
            parser.parse_punctuation(closing)
        return IntegerAttr(bits, i32)

    limit = 2 * max(meanings.values())
    return PropertyType(
        f"an i32 below {limit}",
        lambda a: isinstance(a, IntegerAttr) and a.type == i32 and 0 <= a.value.data < limit,
        read,
        lambda printer, a: printer.print_string(
            opening + separator.join(words_of(a.value.data, meanings)) + closing
        ),
        IntegerAttr(0, i32),
        lambda token: token.text in known,
    )


def word_in(attribute: Any) -> str:
    """Of a linkage, a calling convention or a kind of tail call."""
    if isinstance(attribute, TailCallKindAttr):
        return attribute.data.value
    return attribute.parameters[0].data


def _worded(kind: Any, words: Sequence[str], make: Callable[[str], Attribute]) -> PropertyType:
    """`#llvm.name<word>`, which an op's syntax gives as the bare word. The first is the default."""

    def read(parser: Any) -> Attribute:
        return make(read_word(parser, tuple(words)))

    def read_bracketed(parser: Any) -> Attribute:
        with parser.in_angle_brackets():
            return read(parser)

    READERS[f"#{kind.name}"] = read_bracketed
    WRITERS[kind] = lambda attribute: f"#{kind.name}<{word_in(attribute)}>"
    return instance(
        f"a #{kind.name}",
        kind,
        read=read,
        write=lambda printer, attribute: printer.print_string(word_in(attribute)),
        default=make(words[0]),
        starts=lambda token: token.text in words,
    )


def _kept(name: str) -> PropertyType:
    """An attribute that is kept as text, and that an op's syntax may give without its `#llvm.name`."""

    def read(parser: Any) -> Attribute:
        if peek(parser).text == "<":
            return Verbatim(f"#llvm.{name}{parser.parse_verbatim_body()}")
        return parser.parse_attribute()

    return PropertyType(
        f"a #llvm.{name}",
        lambda attribute: isinstance(attribute, Verbatim) and attribute.data.startswith(f"#llvm.{name}<"),
        read,
        starts=lambda token: token.text.startswith("#"),
    )


def _fast_math_text(attribute: FastMathAttr) -> str:
    flags = [flag for flag in FAST_MATH_FLAGS if flag in attribute.data]
    return f"#llvm.fastmath<{'fast' if flags == FAST_MATH_FLAGS else ', '.join(flags) or 'none'}>"


def _convention(word: str) -> Attribute:
    # xDSL knows only some.
    return unverified(CallingConventionAttr, StringAttr(word))


WRITERS[FastMathAttr] = _fast_math_text
PROPERTY_TYPES |= {
    "i8": number(i8),
    "strings": array_of("a list of strings", lambda entry: isinstance(entry, StringAttr)),
    "probability": instance(
        "a float",
        FloatAttr,
        read=lambda parser: FloatAttr(parser.parse_float(), f64),
        write=lambda printer, chance: printer.print_float(chance.value.data, f64),
    ),
    "icmp": _quoted(INTEGER_PREDICATES),
    "fcmp": _quoted(FLOAT_PREDICATES),
    "wrap_bits": _bits(OVERFLOW_BITS, "<", ", ", ">"),
    "no_wrap_bits": _bits(NO_WRAP_BITS, "", "|", ""),
    "llvm_fastmath": stripped(FastMathAttr, FastMathAttr("none")),
    "linkage": _worded(LinkageAttr, LINKAGES, LinkageAttr),
    "cconv": _worded(CallingConventionAttr, CALLING_CONVENTIONS, _convention),
    "tail": _worded(TailCallKindAttr, list(TailCallKind), lambda word: TailCallKindAttr(TailCallKind(word))),
    "visibility": numbered(["default", "hidden", "protected"]).with_default("default"),
    "unnamed_addr": numbered(["named_addr", "local_unnamed_addr", "unnamed_addr"]).with_default("named_addr"),
    "tls_mode": numbered("shared generaldynamic localdynamic initialexec localexec".split()).with_default(
        "shared"
    ),
    "ordering": _coded(ORDERINGS),
    "atomic_operation": numbered(ATOMIC_OPERATIONS),
    "llvm_rounding": _coded(ROUNDINGS),
    "exceptions": numbered(["ignore", "maytrap", "strict"]),
    "asm_dialect": numbered(["att", "intel"]),
    "comdat_kind": numbered(["any", "exactmatch", "largest", "nodeduplicate", "samesize"]),
    "llvm_function": instance("an !llvm.func type", LLVMFunctionType),
    "nested_symbol": instance("a symbol such as @a::@b", SymbolRefAttr),
    "bytes": instance("a string", StringAttr, BytesAttr),
    "dereferenceable": replace(
        _kept("dereferenceable"),
        write=lambda printer, kept: printer.print_string(kept.data.removeprefix("#llvm.dereferenceable")),
    ),
    **{name: _kept(name) for name in ("alias_scope", "di_local_variable", "di_label", "loop_annotation")},
    "di_expression": PropertyType(
        "a #llvm.di_expression",
        lambda attribute: isinstance(attribute, Verbatim),
        default=Verbatim("#llvm.di_expression<>"),
        starts=lambda token: token.text.startswith("#"),
        stores_default=False,
    ),
}
