"""Reads types and attributes where xDSL's parser would refuse them or lose something."""

import re
import struct
from dataclasses import replace
from math import prod
from typing import Any, NoReturn

from xdsl.dialects import builtin
from xdsl.dialects.builtin import AnyFloat, StringAttr
from xdsl.ir import Attribute, Data
from xdsl.ir.affine import AffineMap, AffineSet
from xdsl.utils.exceptions import ParseError, VerifyException
from xdsl.utils.mlir_lexer import MLIRTokenKind, StringLiteral

from mlirnb.ir.affine_syntax import read_map, read_set
from mlirnb.ir.amendments import AmendedParser, consume, peek, resume_from
from mlirnb.ir.attribute_syntax import READERS
from mlirnb.ir.elements import Blob, dense_from_bytes
from mlirnb.ir.failure import Failure
from mlirnb.ir.literals import from_hex, from_sparse
from mlirnb.ir.location_reader import LocationReader
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.registry import dialect_named, dialect_names, is_built_in, is_open, new_context
from mlirnb.ir.source import Source
from mlirnb.ir.types import is_static, is_vector, shape_of
from mlirnb.ir.unknown import unknown_attribute, with_sigil
from mlirnb.ir.user_code import is_plain_enum
from mlirnb.ir.verbatim import Verbatim, VerbatimType
from mlirnb.support.errors import counted, suggestion

MOST_EXPANDED = 2**24
"""How many characters the aliases inside one alias may stand for. A few lines could otherwise fill all memory."""
ALIAS_OR_STRING = re.compile(r'[#!][\w$-]+(?![\w.<$-])|"(?:[^"\\]|\\.)*"')
FIRST_WORD = re.compile(r"<\s*(\w+)")
COMMENT = re.compile(r"//.*")
WIDE_FLOAT_BITS = re.compile(r"(0x[0-9a-fA-F]+)\s*:\s*(f80|f128)\b")
"""No float of Python's holds one, so it is kept as text."""
NUMBER_TYPES = builtin.IntegerType | builtin.IndexType | AnyFloat | builtin.ComplexType
FLOATS_BY_DIGITS = {8: ">f", 16: ">d"}


def _is_foreign(name: str) -> bool:
    """Whether a type or an attribute is for a dialect, or an extension of one, that is not registered."""
    dialect = name.partition(".")[0]
    if is_open(dialect):
        known = [kind.name.partition(".")[2] for kind in dialect_named(dialect).attributes]
        # One that is nearly ours is a slip, and gets an error.
        own = name.partition(".")[2]
        return own not in known and not suggestion(own, known, 0.8)
    return dialect not in dialect_names()


class AttributeReader(LocationReader):
    def __init__(self, source: Source) -> None:
        super().__init__(new_context(), source.text, source.name)
        self.last_start = 0
        """Of the op or the constant being read: where to point if a builder refuses it."""
        self._blobs: dict[str, Blob] = {}
        self._resources: list[tuple[builtin.DenseResourceAttr, int]] = []
        self._types: dict[Attribute, Attribute] = {}
        self._alias_lengths: dict[str, int] = {}
        self._expanded = 0

    def refuse(self, message: str, position: int) -> NoReturn:
        """Like `raise_error`, for a mistake that needs no further explaining."""
        raise Failure(position, message, self.pos, is_certain=True)

    def parse_affine_map(self) -> AffineMap:
        return read_map(self)

    def parse_affine_set(self) -> AffineSet:
        return read_set(self)

    def parse_optional_str_literal(self) -> str | None:
        if (token := peek(self)).kind != MLIRTokenKind.BYTES_LIT:
            return super().parse_optional_str_literal()
        try:
            text = StringLiteral.from_span(token.span).string_contents
        except UnicodeDecodeError:
            return None
        consume(self)
        return text

    def parse_optional_builtin_int_or_float_attr(self) -> Any:
        start = self.pos
        if bits := WIDE_FLOAT_BITS.match(self.lexer.input.content, start):
            resume_from(self, bits.end())
            return Verbatim(f"{bits[1]} : {bits[2]}")
        try:
            number = super().parse_optional_builtin_int_or_float_attr()
        except ParseError as error:
            # xDSL blames whatever follows the type.
            if error.msg.startswith(("Floating point value", "Invalid type given")):
                self.raise_error("this number cannot have the type that follows it", start)
            raise
        if isinstance(number, builtin.FloatAttr):
            self._require_point(self.lexer.input.content[start : self.pos].partition(":")[0].strip(), start)
        return number

    def parse_float(self, *args: Any, **options: Any) -> float:
        """An `assembly_format` leaves out the type of a float, and xDSL prints some floats as their bits."""
        text = peek(self).text
        digits = text.removeprefix("0x")
        is_bits = text.startswith("0x") and len(digits) in FLOATS_BY_DIGITS
        if not is_bits or is_built_in(self.dialect_stack[-1]):
            return super().parse_float(*args, **options)
        consume(self)
        return struct.unpack(FLOATS_BY_DIGITS[len(digits)], bytes.fromhex(digits))[0]

    def _require_point(self, literal: str, position: int) -> None:
        if literal.lstrip("-").isdigit():
            self.raise_error(f"a float needs a decimal point: write {literal}.0", position)

    def parse_optional_type(self) -> Any:
        position = self.pos
        type_ = super().parse_optional_type()
        if type_ is None:
            return None
        if (known := self._types.get(type_)) is not None:
            return known
        if any(size >= 2**63 or (size <= 0 and is_vector(type_)) for size in shape_of(type_)):
            self.raise_error(f"{type_} has a size that it cannot have", position)
        return self._types.setdefault(type_, type_)

    def parse_memref_parameters(self) -> Any:
        position = self.pos
        type_ = super().parse_memref_parameters()
        if not isinstance(type_, builtin.MemRefType):
            return type_
        layout, space, rank = type_.layout, type_.memory_space, len(type_.shape)
        if isinstance(layout, builtin.AffineMapAttr | builtin.StridedLayoutAttr):
            own = layout.data.num_dims if isinstance(layout, builtin.AffineMapAttr) else len(layout.strides)
            if own != rank:
                self.raise_error(f"the memref has {rank} dimensions, but its layout has {own}", position)
        # MLIR takes these for no layout, and for no memory space.
        if layout == builtin.AffineMapAttr(AffineMap.identity(rank)):
            layout = builtin.NoneAttr()
        if isinstance(space, builtin.IntegerAttr) and space.value.data == 0:
            space = builtin.NoneAttr()
        return builtin.MemRefType(type_.element_type, type_.shape, layout, space)

    def parse_alias_definition(self) -> None:
        name, start = peek(self).text, self.pos
        self._expanded = 0
        super().parse_alias_definition()
        if self._expanded > MOST_EXPANDED and not isinstance(
            self.attribute_aliases[name], builtin.LocationAttr
        ):
            self.raise_error(f"the aliases in {name} stand for more than {MOST_EXPANDED:,} characters", start)
        self._alias_lengths[name] = self.pos - start + self._expanded

    def parse_alias_or_dialect_attribute(self, name: str, is_type: bool) -> Attribute:
        if "." not in name and peek(self).text != "<":
            alias = with_sigil(name, is_type)
            if alias not in self.attribute_aliases:
                hint = (
                    suggestion(alias, self.attribute_aliases, 0.7) or f"; define it at the top: {alias} = …"
                )
                position = self.lexer.input.content.rfind(alias, 0, self.pos)
                self.raise_error(f"{alias} is not defined{hint}", position)
            self._expanded += self._alias_lengths.get(alias, 0)
        elif _is_foreign(name if "." in name else f"{name}.{self._first_word()}"):
            return self._parse_foreign(name, is_type)
        return super().parse_alias_or_dialect_attribute(name, is_type)

    def _first_word(self) -> str:
        """Of `#dialect<word …>`, where it takes the place of the attribute's name."""
        word = FIRST_WORD.match(self.lexer.input.content, self.pos)
        return word[1] if word else ""

    def parse_dialect_attribute(self, name: str, is_type: bool, opaque_start: int | None) -> Attribute:
        dialect = name.partition(".")[0]
        if read := READERS.get(with_sigil(name, is_type)):
            return read(self)
        if is_built_in(dialect):
            theirs = super().parse_dialect_attribute(name, is_type, opaque_start)
            if isinstance(theirs, builtin.UnregisteredAttr):
                # Its class is this context's own, so it would never equal that of another text.
                return (VerbatimType if is_type else Verbatim)(attribute_text(theirs))
            return theirs
        start = self.lexer.input.content.rfind(with_sigil(dialect, is_type), 0, self.pos)
        kind: Any = self.ctx.get_type(name) if is_type else self.ctx.get_attr(name)
        if issubclass(kind, builtin.UnregisteredAttr):
            self.refuse(unknown_attribute(dialect_named(dialect), name, is_type), start)
        try:
            attribute = self._parse_parameters_of(kind)
        except VerifyException as error:
            self.refuse(f"{with_sigil(name, is_type)} is invalid: {error}", start)
        try:
            hash(attribute)
        except TypeError as error:
            rule = "must hold immutable data, such as a tuple in place of a list"
            self.refuse(f"{with_sigil(name, is_type)} {rule} ({error})", start)
        return attribute

    def _parse_parameters_of(self, kind: Any) -> Attribute:
        if is_plain_enum(kind) and peek(self).text == "<":
            with self.in_angle_brackets():
                return kind(kind.parse_parameter(self))
        if issubclass(kind, Data):
            return kind.new(kind.parse_parameter(self))
        parameters = kind.parse_parameters(self)
        wanted = len(kind.get_irdl_definition().parameters)
        if len(parameters) != wanted:
            raise VerifyException(f"it takes {counted(wanted, 'parameter')}, not {len(parameters)}")
        return kind.new(parameters)

    def _parse_foreign(self, name: str, is_type: bool) -> Attribute:
        """As xDSL's class for it, if there is one and that prints the same. Otherwise as text."""
        text = with_sigil(name, is_type)
        if peek(self).text == "<":
            text += self.parse_verbatim_body()
        if not is_type and self.parse_optional_punctuation(":"):
            text += f" : {attribute_text(self.parse_type())}"
        try:
            theirs = AmendedParser(self.ctx, text).parse_attribute()
            if str(theirs) == text and not isinstance(theirs, builtin.UnregisteredAttr):
                return theirs
        except Exception:
            pass  # xDSL knows the dialect, but not this spelling.
        return (VerbatimType if is_type else Verbatim)(text)

    def parse_verbatim_body(self) -> str:
        """`<…>` as it is written, but with each alias replaced by what it stands for."""
        position = self.pos

        def expand(match: re.Match[str]) -> str:
            if match[0] not in self.attribute_aliases:
                return match[0]
            self._expanded += self._alias_lengths[match[0]]
            if self._alias_lengths[match[0]] > MOST_EXPANDED:
                self.raise_error(f"{match[0]} stands for more than {MOST_EXPANDED:,} characters", position)
            return attribute_text(self.attribute_aliases[match[0]])

        return f"<{ALIAS_OR_STRING.sub(expand, self.parse_bracketed_text())}>"

    def parse_optional_keyword_attribute(self) -> Attribute | None:
        if peek(self).text == "sparse":
            return self.parse_elements(None)
        if self.parse_optional_keyword("distinct"):
            with self.in_square_brackets():
                number = self.parse_integer()
            return Verbatim(f"distinct[{number}]{self.parse_verbatim_body()}")
        return super().parse_optional_keyword_attribute()

    def parse_elements(self, type_: Any) -> Attribute:
        """`dense<…>`, `sparse<…>` or `dense_resource<…>`. Its type follows, unless it is known already."""
        if self.parse_optional_keyword("dense_resource"):
            return self.parse_dense_resource(type_)
        if self.parse_optional_keyword("sparse"):
            return self._parse_sparse(type_)
        self.parse_keyword("dense")
        return self.parse_dense_int_or_fp_elements_attr(type_)

    def _parse_type_unless_known(self, type_: Any) -> Any:
        if type_ is not None:
            return type_
        self.parse_punctuation(":")
        position = self.pos
        type_ = self.parse_type()
        is_array = isinstance(type_, builtin.TensorType | builtin.VectorType | builtin.MemRefType)
        if not (is_array and is_static(type_) and isinstance(type_.element_type, NUMBER_TYPES)):
            rule = "the type of this constant needs fixed sizes and numbers as elements, as in tensor<4xf32>"
            self.raise_error(rule, position)
        return type_

    def _parse_sparse(self, type_: Any) -> Attribute:
        position = self.last_start = self.pos
        indices, indices_shape = [], None
        values, values_shape = [], [0]
        digits = None
        with self.in_angle_brackets():
            start = self.pos
            if peek(self).kind != MLIRTokenKind.GREATER:
                indices, indices_shape = self.parse_tensor_literal()
                self.parse_punctuation(",")
                digits = self.parse_optional_str_literal()
                values, values_shape = self.parse_tensor_literal() if digits is None else ([], [])
            text = " ".join(COMMENT.sub("", self.lexer.input.content[start : self.pos]).split())
        type_ = self._parse_type_unless_known(type_)
        places = [] if indices_shape is None else self._places(indices, indices_shape, type_, position)
        if values_shape not in ([], [len(places)]):
            listed = counted(len(places), "place")
            self.raise_error(
                f"the indices name {listed}, but the values have the shape {values_shape}", position
            )
        row = builtin.TensorType(type_.element_type, [len(places)])
        stored = dense_from_bytes(row, self._packed(values, row)) if digits is None else from_hex(row, digits)
        return from_sparse(type_, places, stored, text)

    def _places(self, literals: list[Any], shape: list[int], type_: Any, position: int) -> list[list[int]]:
        """The indices of each value of a sparse constant. A lone number is the index in every dimension."""
        for literal in literals:
            if type(literal.value) is not int:
                self.raise_error(f"an index must be an integer, not {literal.span.text}", literal.span)
        indices, rank = [literal.value for literal in literals], len(shape_of(type_))
        if not shape:
            return [indices * rank]
        is_flat_list = rank == 1 and len(shape) == 1
        if shape[1:] != [rank] and not is_flat_list:
            self.raise_error(
                f"the indices have the shape {shape}, but {type_} needs rows of {rank}", position
            )
        return [indices[row * rank : (row + 1) * rank] for row in range(shape[0])]

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> Any:
        position = self.last_start = self.pos
        with self.in_angle_brackets():
            text = self.parse_optional_str_literal()
            is_empty = peek(self).kind == MLIRTokenKind.GREATER
            elements, shape = ([], [0]) if is_empty else self.parse_tensor_literal()
        type = self._parse_type_unless_known(type)
        if text is not None:
            return from_hex(type, text)
        if shape and tuple(shape) != shape_of(type) and (elements or prod(shape_of(type))):
            self.raise_error(f"the constant has the shape {shape}, but its type is {type}", position)
        return dense_from_bytes(type, self._packed(elements, type))

    def parse_literal_element(self) -> Any:
        if peek(self).kind != MLIRTokenKind.L_PAREN:
            return super().parse_literal_element()
        with self.in_parens():
            real = super().parse_literal_element()
            self.parse_punctuation(",")
            return replace(real, value=(real, super().parse_literal_element()))

    def _packed(self, literals: list[Any], type_: Any) -> bytes:
        element: Any = type_.element_type
        is_complex = isinstance(element, builtin.ComplexType)
        for literal in literals:
            if isinstance(literal.value, tuple) != is_complex:
                rule = "the elements of a complex type, and only those, are pairs such as (1.0, 2.0)"
                self.raise_error(rule, literal.span)
        if is_complex:
            literals, element = [part for literal in literals for part in literal.value], element.element_type
        if isinstance(element, AnyFloat) and any("0x" in literal.span.text for literal in literals):
            # As a Python float, a NaN would lose some of its bits.
            return b"".join(
                literal.value.to_bytes(element.compile_time_size, "little")
                if "0x" in literal.span.text
                else element.pack([self._number(literal, element)])
                for literal in literals
            )
        return element.pack([self._number(literal, element) for literal in literals])

    def _number(self, literal: Any, element: Any) -> Any:
        if isinstance(element, AnyFloat):
            self._require_point(literal.span.text, literal.span.start)
        number = literal.to_type(self, element)
        if isinstance(element, builtin.IntegerType):
            number = element.normalized_value(number)
            if number is None:
                self.raise_error(f"{literal.span.text} does not fit in {element}", literal.span)
        return number

    def parse_dense_resource(self, type_: Any = None) -> builtin.DenseResourceAttr:
        position = self.pos
        with self.in_angle_brackets():
            blob = self._blob()
        if type_ is None:
            self.parse_punctuation(":")
            type_ = self.parse_type()
        if not isinstance(type_, builtin.ShapedType) or not is_static(type_):
            self.raise_error(f"a resource needs a type with a static shape, not {type_}", position)
        attribute = builtin.DenseResourceAttr(StringAttr(blob), type_)
        self._resources.append((attribute, position))
        return attribute

    def _blob(self) -> Blob:
        name = self.parse_identifier_or_str_literal()
        return self._blobs.setdefault(name, Blob(name))

    def parse_resource_entry(self, dialect_name: str, interface: Any) -> None:
        blob = self._blob()
        self.parse_punctuation(":")
        self.last_start = self.pos
        data = bytes.fromhex(self.parse_str_literal().removeprefix("0x"))
        blob.alignment, blob.data = int.from_bytes(data[:4], "little"), data[4:]

    def parse_external_resources(self) -> None:
        """These are notes for other tools, such as a crash reproducer's pipeline."""
        self.parse_punctuation("{")
        depth = 1
        while depth and peek(self).kind != MLIRTokenKind.EOF:
            depth += {"{": 1, "}": -1}.get(consume(self).text, 0)

    def _check_resources(self) -> None:
        for attribute, position in self._resources:
            type_: Any = attribute.type
            blob = self._blobs[attribute.resource_handle.data]
            wanted = prod(shape_of(type_)) * type_.element_type.compile_time_size
            if blob.data is not None and len(blob.data) != wanted:
                self.raise_error(
                    f"{type_} takes {wanted} bytes, but the resource has {len(blob.data)}", position
                )
