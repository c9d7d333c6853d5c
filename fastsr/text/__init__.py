"""Splits raw text into sentences and tokens."""

from fastsr.text.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
