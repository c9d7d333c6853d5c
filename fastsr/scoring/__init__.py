"""Bracket scores and attachment scores."""

from fastsr.scoring.evaluation import evaluate

__all__ = ["evaluate"]
