"""Finds the figures that a text claims, and looks for each in the text's sources."""

from moollm_committee.rules.figures.claims import Figure, stated
from moollm_committee.rules.figures.sources import SourceFigures, results_of

__all__ = ["Figure", "SourceFigures", "results_of", "stated"]
