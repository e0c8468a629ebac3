from mlirnb.analysis.dependences import Dependences

__all__ = ["Dependences"]
