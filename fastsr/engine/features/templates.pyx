"""Feature templates, such as those of the paper's Table 6.

A template is ADDRESS:FIELD. `s0.l:form` is the form of the head of s0's left child, `q0+2:tag` the tag two
words after the buffer's front, and `s1:category` one of the categories that the system exposes.
`s0:context` is what the sentence encoder makes of that token. The templates that share a token address
make one *position*, whose contribution to the hidden layer depends on the token alone.
"""

cimport cython
from libc.stdint cimport int32_t

from fastsr.engine.features.lexicon cimport Lexicon
from fastsr.engine.state cimport Atoms, Input
from fastsr.engine.system cimport TransitionSystem

import re
from array import array
from itertools import accumulate

CONTEXT = "context"
TEMPLATE = re.compile(r"([\w.]+)([+-]\d)?:(.+)", re.DOTALL)


@cython.final
cdef class Features:
    def __init__(self, templates, TransitionSystem system, Lexicon lexicon):
        positions, categories = {}, []
        for template in templates:
            if template in system.category_addresses:
                categories.append(template)
                continue
            match = TEMPLATE.fullmatch(template)
            if not match or match[1] not in system.token_addresses:
                raise ValueError(f"the template {template!r} has no address in this transition system")
            reads = positions.setdefault(match[1], [])
            if match[3] in lexicon.fields:
                reads.append((template, int(match[2] or 0), match[3]))
            elif match[3] != CONTEXT:
                raise ValueError(f"the template {template!r} reads a field that has no vocabulary")
            elif match[2]:
                raise ValueError(f"the template {template!r} reads the context of a neighbour")

        reads = [read for position in positions.values() for read in position]
        self.templates = [template for template, _, _ in reads] + categories
        self.addresses = [*positions, *categories]
        self.tables = [field for _, _, field in reads]
        self.sizes = {field: lexicon.sizes[field] for field in self.tables}
        for template in categories:
            table, size = system.category_addresses[template]
            self.tables.append(table)
            self.sizes[table] = size
        self.count, self.positions, self.categories = len(self.templates), len(positions), len(categories)
        self.token_atom = array("i", map(system.token_addresses.index, positions))
        self.first = array("i", accumulate(map(len, positions.values()), initial=0))
        self.offset = array("i", [offset for _, offset, _ in reads])
        self.column = array("i", [lexicon.column(field) for _, _, field in reads])
        self.category_atom = array("i", map(list(system.category_addresses).index, categories))

    cdef void extract(self, const Atoms* atoms, const Input* sentence, int32_t* symbols) noexcept nogil:
        cdef int position, feature, token
        for position in range(self.positions):
            token = atoms.token[self.token_atom[position]]
            for feature in range(self.first[position], self.first[position + 1]):
                symbols[feature] = symbol_at(sentence, token, self.offset[feature], self.column[feature])
        for feature in range(self.categories):
            symbols[self.first[self.positions] + feature] = atoms.category[self.category_atom[feature]]
