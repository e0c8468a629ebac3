"""Types and attributes of other dialects, kept as the text that they were written in."""

from xdsl.ir import BuiltinAttribute, Data, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer


class _Text(Data[str], BuiltinAttribute):
    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        return parser.parse_str_literal()

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string_literal(self.data)

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.data)


@irdl_attr_definition
class Verbatim(_Text):
    name = "builtin.verbatim"


@irdl_attr_definition
class VerbatimType(_Text, TypeAttribute):
    name = "builtin.verbatim_type"
