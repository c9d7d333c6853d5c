"""Trees as SVG. The layouts take plain lists, never recurse, and run in linear time apart from one sort."""
