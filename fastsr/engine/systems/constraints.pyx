"""Spans that must be phrases, tabulated for the legal-action rules of the constituent system."""

from libc.stdint cimport uint8_t

from fastsr.engine.memory cimport Buffer
from fastsr.engine.state cimport Span

from array import array
from itertools import accumulate

from fastsr.errors import InputError


cdef class SpanConstraints:
    def __init__(self, system, int length, dict spans):
        """Take a map from (start, end) to the set of labels, perhaps empty, that the phrase must have."""
        around = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not 0 <= start < end <= length:
                raise InputError(f"the span ({start}, {end}) is empty or outside the {length} words")
            while around and around[len(around) - 1][1] <= start:
                around.pop()
            if around and around[len(around) - 1][1] < end:
                raise InputError(f"the spans {around.pop()} and {(start, end)} cross")
            around.append((start, end))

        self.spans, self.masks = Buffer(), {}
        cdef Span* table = <Span*>self.spans.reserve(len(spans) * sizeof(Span))
        cdef const uint8_t[::1] mask
        first, self.reach = [0] * (length + 2), array("i", [0]) * length
        for i, (start, end) in enumerate(sorted(spans, key=lambda span: (span[1], -span[0]))):
            kind = (frozenset(spans[start, end]), end - start == 1, end - start == length)
            if kind not in self.masks:
                self.masks[kind] = bytes(system.grammar.builders(*kind))
            mask = self.masks[kind]
            table[i].start, table[i].end, table[i].allowed = start, end, &mask[0]
            first[end + 1] += 1
            self.reach[start] = end
        self.first = array("i", accumulate(first))
        self.view.spans, self.view.first, self.view.reach = table, &self.first[0], &self.reach[0]
