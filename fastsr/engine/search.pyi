from fastsr.engine.scorer import Scorer
from fastsr.engine.system import TransitionSystem

class Search:
    def __init__(self, system: TransitionSystem, scorer: Scorer) -> None: ...
