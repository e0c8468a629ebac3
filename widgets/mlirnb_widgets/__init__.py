"""mlirnb's live widgets. Each is a class, a script and a stylesheet."""

from mlirnb_widgets.stepper import Stepper

__all__ = ["Stepper"]
