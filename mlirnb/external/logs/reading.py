"""From the text of a state to its ops: by ourselves, or else through the user's tool."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from mlirnb.core.module import BaseModule
from mlirnb.external.logs.repeating import RepeatingReader, Seen
from mlirnb.external.logs.spelling import Constants, Resources, with_resources
from mlirnb.external.tool import run_tool
from mlirnb.ir.failure import Failure
from mlirnb.ir.parser import parse_module
from mlirnb.ir.reading import adopt
from mlirnb.ir.source import Source
from mlirnb.rewrite.matching import morph
from mlirnb.support.errors import ParseError, PassError

TO_GENERIC_FORM = (
    "--mlir-print-op-generic",
    "--mlir-print-local-scope",
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--split-input-file",
    # Part of a program lacks the symbols that it uses, and a pass may leave its rules broken for the next.
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=false",
)
SEPARATOR = "\n// -----\n"


class Reading:
    def __init__(self, constants: Constants, tool: Sequence[str] | None) -> None:
        self._constants, self.tool = constants, tool
        if tool:
            run_tool([*tool, *TO_GENERIC_FORM], "", "an empty module")

    def full_text(self, text: str, resources: Resources) -> str:
        return self._constants.restored(with_resources(text, resources))

    def size_of(self, text: str) -> int:
        return len(text) + self._constants.size_in(text)

    def _in_generic_form(self, tool: Sequence[str], texts: Sequence[str]) -> list[str]:
        """In one run, since starting the tool takes longer than its work."""
        text = self._constants.restored(SEPARATOR.join(texts))
        flags = ["--mlir-print-debuginfo"] if any(" loc(" in own for own in texts) else []
        try:
            return run_tool([*tool, *TO_GENERIC_FORM, *flags], text, "it").split(SEPARATOR)
        except PassError as error:
            raise ParseError(" ".join(str(error).split("\n")[:2])) from None

    def _parsed(self, texts: Mapping[str, str], resources: Resources) -> list[ModuleOp]:
        reader, modules = partial(RepeatingReader, seen=Seen()), list[ModuleOp]()
        for name, text in texts.items():
            source = Source(self.full_text(text, resources), name)
            try:
                modules.append(parse_module(source, reader))
            except Failure as failure:
                raise ParseError(source.point_at(failure.offset, failure.message)) from None
        return modules

    def unverified(self, texts: Mapping[str, str], resources: Resources) -> list[ModuleOp]:
        """Of texts by their names. All are read the same way, so that they differ only where their ops do."""
        try:
            return self._parsed(texts, resources)
        except ParseError:
            if not self.tool:
                raise
        generic = zip(texts, self._in_generic_form(self.tool, list(texts.values())))
        return self._parsed({f"{name} in generic form": text for name, text in generic}, resources)

    def verified(self, text: str, name: str, resources: Resources) -> ModuleOp:
        (module,) = self.unverified({name: text}, resources)
        return adopt(module)

    def have_same_ops(self, one: str, other: str) -> bool:
        try:
            first, second = self.unverified({"one": one, "other": other}, {})
        except ParseError:
            return False
        return not morph(first, second, keeps_locations=False)

    def folded(self, text: str) -> str:
        try:
            return str(BaseModule(*self._parsed({"": text}, {})).apply("canonicalize"))
        except (ParseError, PassError):
            return text
