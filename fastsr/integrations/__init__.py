"""Adapters for spaCy, NLTK and Dask. Each needs its library, and parsing needs none of them.

The modules `dask`, `nltk` and `spacy` are public, as far as their `__all__` goes. The others are internal.
"""
