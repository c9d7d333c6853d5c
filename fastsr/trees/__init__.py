"""Sentences and trees, and the transformations that training applies to them."""
