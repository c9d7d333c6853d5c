"""Adapters for spaCy, NLTK and Dask. Each needs its library, and parsing needs none of them."""
