"""One state at a time from Python, for tests and for debugging a transition system."""

from libc.stdint cimport int32_t

from fastsr.engine.systems.constraints cimport SpanConstraints
from fastsr.engine.state cimport Actions, Atoms, State, clear_actions, make_initial, make_input
from fastsr.engine.system cimport Oracle, TransitionSystem
from fastsr.trees.sentence cimport Tokens

from array import array


cdef list listed(const Actions* actions):
    return [
        action
        for r in range(actions.ranges)
        for action in range(actions.bounds[2 * r], actions.bounds[2 * r + 1])
    ]


cdef class Configuration:
    def __init__(self, TransitionSystem system, int32_t[:, ::1] symbols, SpanConstraints constraints=None):
        """Make the initial configuration for a sentence that a lexicon has encoded."""
        self.system, self.symbols, self.constraints = system, symbols, constraints
        self.sentence = make_input(symbols.shape[0], symbols.shape[1], &symbols[0, 0], 0)
        self.sentence.constraints = NULL if constraints is None else &constraints.view
        make_initial(&self.state)

    @property
    def final(self):
        return self.step == self.system.steps(&self.sentence)

    def legal(self):
        return self.best(None, None)

    def best(self, Oracle oracle, const int32_t[:, ::1] gold):
        cdef int[::1] bounds = array("i", [0]) * (4 * self.system.actions)
        cdef Actions legal, best
        legal.bounds, best.bounds = &bounds[0], &bounds[2 * self.system.actions]
        clear_actions(&legal)
        clear_actions(&best)
        if not self.final:
            self.system.legal(&self.state, &self.sentence, &legal)
            if oracle is not None:
                oracle.best(&self.state, &self.sentence, &gold[0, 0], &legal, &best)
        return listed(&legal if oracle is None else &best)

    def after(self, int action):
        if action not in self.legal():
            raise ValueError(f"action {action} is not legal")
        cdef Configuration result = Configuration(self.system, self.symbols, self.constraints)
        result.previous, result.step, result.state = self, self.step + 1, self.state
        result.state.previous, result.state.action = &self.state, action
        self.system.apply(&self.state, action, &self.sentence, &result.state)
        return result

    def stack(self):
        """List each item's start, head and category, from the bottom up."""
        cdef const State* state = &self.state
        items = []
        while state.depth:
            items.insert(0, (state.top.start, state.top.head, state.top.category))
            state = state.below
        return items

    def atoms(self):
        """Map each address to its token or category."""
        cdef Atoms atoms
        self.system.atoms(&self.state, &self.sentence, &atoms)
        found = {name: atoms.token[i] for i, name in enumerate(self.system.token_addresses)}
        return found | {name: atoms.category[i] for i, name in enumerate(self.system.category_addresses)}

    def result(self, Tokens tokens):
        if not self.final:
            raise ValueError("the derivation is not finished")
        cdef int32_t[::1] result = array("i", [0]) * self.system.result_capacity(&self.sentence)
        size = self.system.write_result(&self.state, &self.sentence, &result[0])
        return self.system.build(tokens, &result[0], size, 0.0)
