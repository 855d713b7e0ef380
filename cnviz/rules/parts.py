"""The parts of an interpretation."""

from cnviz.rules.interpretation import Part, differing, parts

__all__ = ["Part", "differing", "parts"]
