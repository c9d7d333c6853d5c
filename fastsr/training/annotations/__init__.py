"""How training reads each layer of annotation off a treebank. One file holds each."""

from pkgutil import resolve_name

from fastsr.model.layers import LAYERS
from fastsr.training.annotations.base import Annotation


def annotation_of(layer: str) -> type[Annotation]:
    found: type[Annotation] = resolve_name(f"{__name__}.{LAYERS[layer].annotation}")
    return found
