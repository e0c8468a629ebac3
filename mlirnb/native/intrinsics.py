"""Every word that generated kernels are written in, so that their source can import it from here."""

from mlirnb.native import memory_words, scalar_words, vector_words  # noqa: F401 (they register themselves)
from mlirnb.native.words import WORDS

globals().update(WORDS)
__all__ = list(WORDS)  # pyright: ignore
