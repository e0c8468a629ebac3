"""What the widgets share: they answer their front end's questions, and have a static view of what they show."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterable
from typing import Any
from uuid import uuid4

import anywidget
import traitlets

from mlirnb.support.errors import Error
from mlirnb.support.progress import reporting_to
from mlirnb_widgets import lifetimes


class LiveWidget(anywidget.AnyWidget):
    _id = traitlets.Unicode().tag(sync=True)
    _still = traitlets.Unicode().tag(sync=True)
    """Static HTML of what is on screen. A saved notebook holds this in the widget's place."""

    def __init__(self, answers: Iterable[Callable[..., Any]], **traits: Any) -> None:
        """The front end may call each of `answers` by its name.

        `traits` make a whole first view, since the browser may draw that before any update arrives.
        """
        self._answers = {answer.__name__.removeprefix("_"): answer for answer in answers}
        identity = uuid4().hex
        super().__init__(model_id=identity, _id=identity, **traits)
        self.on_msg(self._answer)
        lifetimes.hold_weakly(self)

    def _answer(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        """There is a reply whatever happens, or the front end would wait for ever."""

        def reply(**content: Any) -> None:
            self.send({"id": message["id"], **content})

        try:
            with reporting_to(lambda text, fraction: reply(progress=[text, fraction])):
                reply(answer=self._answers[message["question"]](*message["details"]))
        except KeyboardInterrupt:
            reply(failure="Stopped.")
        except Error as error:
            reply(failure=str(error))
        except Exception as error:
            reply(failure="".join(traceback.format_exception(error, limit=-3)))

    def is_view_of(self, result: object) -> bool:
        """Whether a cell with this result shows this widget."""
        return result is self

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        if lifetimes.is_batch_run():
            data = {}
        lifetimes.keep_for_this_cell(self)
        return {**data, "text/plain": repr(self), "text/html": self._still}, metadata
