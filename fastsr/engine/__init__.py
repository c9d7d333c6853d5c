"""The compiled core: transition systems, oracles, scorers and search."""
