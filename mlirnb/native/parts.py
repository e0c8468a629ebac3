"""A kernel takes only numbers and arrays. Of a struct or a pointer it takes parts, worked out at each call."""

from collections.abc import Callable, Hashable
from typing import Any

from xdsl.ir import Attribute, SSAValue

from mlirnb.ir.labels import name_of, stand_in
from mlirnb.reference.interpreter import Frame

Getter = Callable[[Frame, Any], Any]
"""Takes what the whole holds."""


class Parts:
    """Those of one nest. Each has a value that stands in for it, and that may have parts itself."""

    def __init__(self) -> None:
        self._stand_ins: dict[Hashable, SSAValue] = {}
        self._sources: dict[SSAValue, tuple[SSAValue, Getter]] = {}

    def of(self, whole: SSAValue, name: str, type_: Attribute, getter: Getter) -> SSAValue:
        if (key := (whole, name, type_)) not in self._stand_ins:
            self._stand_ins[key] = stand_in(type_, f"{name_of(whole)[1:]}_{name}")
            self._sources[self._stand_ins[key]] = whole, getter
        return self._stand_ins[key]

    def whole_of(self, value: SSAValue) -> SSAValue:
        """The program's own value that it is a part of, or else itself."""
        while value in self._sources:
            value, _ = self._sources[value]
        return value

    def look_up(self, frame: Frame, value: SSAValue) -> Any:
        """`frame` has the whole, and gets the part."""
        if value not in frame:
            whole, getter = self._sources[value]
            frame[value] = getter(frame, self.look_up(frame, whole))
        return frame[value]
