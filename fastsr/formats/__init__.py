"""Files in and out: one reader and writer per format."""

from fastsr.formats.reading import INPUT_FORMATS, read, read_sentences

__all__ = ["INPUT_FORMATS", "read", "read_sentences"]
