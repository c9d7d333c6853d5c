from fastsr.engine.grammar import Grammar
from fastsr.engine.lexicon import Lexicon
from fastsr.engine.system import TransitionSystem

class ShiftReduce(TransitionSystem):
    grammar: Grammar
    def __init__(self, grammar: Grammar, lexicon: Lexicon, unconstrained: bool = False) -> None: ...
