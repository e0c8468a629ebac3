"""From the text of a state to its ops: by ourselves, or else through the user's tool."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from mlirnb.core.module import BaseModule
from mlirnb.external.logs.repeating import RepeatingReader, Seen
from mlirnb.external.logs.spelling import Constants, Resources, with_resources
from mlirnb.external.tool import run_tool
from mlirnb.ir.failure import Failure
from mlirnb.ir.names import op_name
from mlirnb.ir.parser import parse_module
from mlirnb.ir.reading import adopt, name_and_verify
from mlirnb.ir.source import Source
from mlirnb.ir.verifier import InvalidOp
from mlirnb.rewrite.matching import morph
from mlirnb.support.errors import ParseError, PassError

TO_GENERIC_FORM = (
    "--mlir-print-op-generic",
    "--mlir-print-local-scope",
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--split-input-file",
)
UNVERIFIED = ("--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false")
"""Part of a program lacks the symbols that it uses, and a pass may leave a rule broken for the next to mend."""
SLOWNESS_OF_OPS = 50
SEPARATOR = "\n// -----\n"


class Reading:
    def __init__(self, constants: Constants, tool: Sequence[str] | None) -> None:
        self._constants, self.tool = constants, tool
        if tool:
            run_tool([*tool, *TO_GENERIC_FORM], "", "an empty module")

    def full_text(self, text: str, resources: Resources) -> str:
        return self._constants.restored(with_resources(text, resources))

    def size_of(self, text: str) -> int:
        """In digits of a hexadecimal constant, or in as many as take as long to parse."""
        return SLOWNESS_OF_OPS * len(text) + self._constants.size_in(text)

    def _in_generic_form(self, texts: Mapping[str, str], *flags: str) -> dict[str, str]:
        """In one run, since starting the tool takes longer than its work."""
        assert self.tool
        text = SEPARATOR.join(texts.values())
        command = [*self.tool, *TO_GENERIC_FORM, *flags, *["--mlir-print-debuginfo"] * (" loc(" in text)]
        try:
            generic = self._constants.set_aside(run_tool(command, self._constants.restored(text), "it"))
        except PassError as error:
            raise ParseError(" ".join(str(error).split("\n")[:2])) from None
        return {f"{name} in generic form": own for name, own in zip(texts, generic.split(SEPARATOR))}

    def _parsed(
        self,
        texts: Mapping[str, str],
        resources: Resources,
        *,
        is_for_show: bool,
        opaque: Set[str] = frozenset(),
    ) -> list[ModuleOp]:
        """For show, large constants stay left out of the attributes of other dialects."""
        reader = partial(RepeatingReader, seen=Seen(), constants=self._constants, opaque=opaque)
        modules = list[ModuleOp]()
        for name, text in texts.items():
            source = Source(
                self._constants.restored(with_resources(text, resources), "dense" * is_for_show), name
            )
            try:
                modules.append(parse_module(source, reader))
            except Failure as failure:
                raise ParseError(source.point_at(failure.offset, failure.message)) from None
        return modules

    def unverified(self, texts: Mapping[str, str], resources: Resources) -> list[ModuleOp]:
        """Of texts by their names. All are read the same way, so that they differ only where their ops do."""
        try:
            return self._parsed(texts, resources, is_for_show=True)
        except ParseError:
            if not self.tool:
                raise
        return self._parsed(self._in_generic_form(texts, *UNVERIFIED), resources, is_for_show=True)

    def verified(self, text: str, name: str, resources: Resources) -> ModuleOp:
        """An op that the tool allows and our MLIR does not is kept as one of another dialect would be."""
        try:
            return adopt(*self._parsed({name: text}, resources, is_for_show=False))
        except ParseError:
            if not self.tool:
                raise
        generic, opaque = self._in_generic_form({name: text}, *UNVERIFIED), set[str]()
        while True:
            (module,) = self._parsed(generic, resources, is_for_show=False, opaque=opaque)
            try:
                return name_and_verify(module)
            except InvalidOp as error:
                if op_name(error.op) in opaque:
                    raise ParseError(f"{name}: {error}") from None
                if not opaque:
                    self._in_generic_form({name: text})  # Raises if the tool refuses it too.
                opaque.add(op_name(error.op))

    def have_same_ops(self, one: str, other: str) -> bool:
        try:
            first, second = self.unverified({"one": one, "other": other}, {})
        except ParseError:
            return False
        return not morph(first, second, keeps_locations=False)

    def folded(self, text: str) -> str:
        try:
            return str(BaseModule(*self._parsed({"": text}, {}, is_for_show=True)).apply("canonicalize"))
        except (ParseError, PassError):
            return text
