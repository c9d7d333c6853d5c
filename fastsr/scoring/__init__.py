"""Bracket scores and attachment scores."""

from fastsr.scoring.evaluation import evaluate
from fastsr.scoring.results import AttachmentScores, BracketScores

__all__ = ["AttachmentScores", "BracketScores", "evaluate"]
