"""Models: their presets, their parts, and the file that holds them."""
