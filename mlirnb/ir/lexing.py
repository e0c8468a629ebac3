"""xDSL's parser, with a lexer that soon gives up on a string that does not end."""

import re

from xdsl.context import Context
from xdsl.parser import Parser, ParserState
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer


class _Lexer(MLIRLexer):
    # xDSL's pattern backtracks, so each character of an unclosed string would double the time to refuse it.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\[nt"\\]|\\[0-9a-fA-F]{2})*+"')


class LinearParser(Parser):
    def __init__(self, context: Context, text: str, name: str = "<text>") -> None:
        super().__init__(context, "", name)
        self._parser_state = ParserState(_Lexer(Input(text, name)))
