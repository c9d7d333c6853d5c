from libc.stdint cimport int32_t, uint8_t

from fastsr.engine.state cimport Actions
from fastsr.engine.system cimport TransitionSystem

# Actions are numbered in these groups, so that what is legal in a state is nearly one range.
# TOP labels occur only at the top of trees; TMP labels are temporary.
cdef enum:
    RL_TOP, RL, RL_TMP, SHIFT, RR_TMP, RR, RR_TOP, GR, RU, RU_TOP, GROUPS


cdef class ShiftReduce(TransitionSystem):
    cdef readonly object grammar
    cdef int first[GROUPS + 1]     # the first action of each group
    cdef int32_t[::1] category_of  # per action: the category that it builds
    cdef uint8_t[::1] temporary    # per category
    cdef int32_t[::1] left_action, right_action  # per category: its RL and RR, or -1
    cdef int32_t[::1] chain_start, chains  # a category's labels, outermost first, as indices of `names`
    cdef readonly tuple names
    cdef int word_category         # a shifted word's category is this plus its tag
    cdef int tag_column            # or -1, where the parser reads no tags
    cdef int longest_chain
    cdef bint unconstrained        # SR-BIN, not SR-TMP
    cdef bint bare_top             # a one-word sentence may end in GR

    cdef inline void add_group(self, Actions* actions, int group, const uint8_t* allowed) noexcept nogil
