from collections.abc import Iterable
from typing import final

from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.system import TransitionSystem

CONTEXT: str

@final
class Features:
    templates: list[str]
    addresses: list[str]
    tables: list[str]
    sizes: dict[str, int]
    count: int
    positions: int
    categories: int
    def __init__(self, templates: Iterable[str], system: TransitionSystem, lexicon: Lexicon) -> None: ...
