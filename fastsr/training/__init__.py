"""Training: treebanks in, a model out."""
