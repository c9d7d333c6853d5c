"""Learning with exploration (Figure 5 of the paper), for any transition system and oracle.

With a static oracle this is the slides' Algorithm 1, and with a dynamic one their Algorithm 2.

Each thread advances a few sentences, its *lanes*, in step, so that one matrix product scores them all.
An update follows once the threads have filled a batch with transitions. With a batch of one, this is the
paper's online training.

Online training reads all the weights for each transition, and most transitions teach next to nothing. So
it *screens* the lanes first: one whose error is under `negligible` gets its update only with probability
error / negligible, and then scaled up to match.
"""

cimport cython
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from fastsr.engine.kernels.blas cimport add_scaled
from fastsr.engine.kernels.learning cimport exponentiate, raise_to_largest
from fastsr.engine.kernels.platform cimport increment_count, load_count, store_count, yield_processor
from fastsr.engine.features.templates cimport Features
from fastsr.engine.features.lexicon cimport UNKNOWN
from fastsr.engine.memory cimport Buffer
from fastsr.engine.networks.network cimport Activations, DenseNetwork
from fastsr.engine.state cimport Actions, Atoms, Input, State, clear_actions, make_initial, make_input
from fastsr.engine.system cimport Oracle, TransitionSystem
from fastsr.training.optimizers cimport Optimizer

import numpy as np

cdef enum:
    NOISE = 1 << 14  # dropout masks are windows on this many random draws
    LANES = 64       # at most, per thread

cdef struct Barrier:
    int arrived, round, broken

cdef struct Lane:
    Input sentence
    const int32_t* gold
    State* states
    int step, steps
    bint explores
    Actions legal
    int row          # of the batch, while a transition is being scored
    bint chosen      # by the screen, for an update
    int predicted, target
    float loss, error

cdef struct Worker:
    Lane* lanes
    Actions best
    uint64_t random
    size_t next      # sentence
    int filled, passed  # transitions in the batch, and those that the screen let by meanwhile
    double loss
    int64_t transitions, tokens
    char padding[64]  # keeps threads off each other's cache lines


cdef bint wait_for_all(Barrier* barrier, int threads) noexcept nogil:
    """Threads meet every millisecond or so, too often to sleep. Return False if the barrier is broken."""
    cdef int round = load_count(&barrier.round)
    if increment_count(&barrier.arrived) == threads:
        store_count(&barrier.arrived, 0)
        store_count(&barrier.round, not round)
    while load_count(&barrier.round) == round:
        if load_count(&barrier.broken):
            return False
        yield_processor()
    return True


cdef inline uint64_t draw(Worker* worker) noexcept nogil:
    """SplitMix64."""
    worker.random += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = (worker.random ^ worker.random >> 30) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL
    return z ^ z >> 31


cdef inline bint chance(Worker* worker, double probability) noexcept nogil:
    return (draw(worker) >> 11) < probability * 9007199254740992.0


cdef inline int argmax(const float* logits, const Actions* actions) noexcept nogil:
    cdef int r, action
    cdef float largest = logits[actions.bounds[0]]
    for r in range(actions.ranges):
        action = actions.bounds[2 * r]
        raise_to_largest(logits + action, actions.bounds[2 * r + 1] - action, &largest)
    for r in range(actions.ranges):
        for action in range(actions.bounds[2 * r], actions.bounds[2 * r + 1]):
            if logits[action] == largest:
                return action
    return actions.bounds[0]  # Training has diverged.


cdef inline void multiply(float* values, const float* mask, int size) noexcept nogil:
    cdef int i
    for i in range(size):
        values[i] *= mask[i]


@cython.final
cdef class Learner:
    cdef TransitionSystem system
    cdef Oracle oracle
    cdef Features features
    cdef DenseNetwork network
    cdef Optimizer optimizer
    cdef readonly Activations batch
    cdef Activations screened
    cdef int threads, lanes, rows  # lanes and rows are per thread
    cdef Worker* workers
    cdef Barrier barrier
    cdef list owners, lane_memory

    cdef const int32_t[:, ::1] symbols
    cdef const int32_t[::1] gold
    cdef const float[:, ::1] forget  # per symbol: its chance of being read as UNKNOWN
    cdef const int64_t[::1] starts, gold_starts
    cdef const uint8_t[::1] explores
    cdef double explore_prob
    cdef float gain, sparsity, negligible
    cdef float[::1] input_noise, hidden_noise
    cdef int[::1] input_mask  # per row: where its window on `input_noise` starts

    # Rows from a sentence encoder (tokens x positions x units), and the loss's derivatives for them.
    cdef const float[:, :, ::1] context
    cdef float[:, :, ::1] context_delta
    cdef int64_t[:, ::1] context_read  # per row and position: a token of `context`, or -1

    def __init__(self, TransitionSystem system, Oracle oracle, Optimizer optimizer, settings, int threads):
        self.system, self.oracle, self.optimizer = system, oracle, optimizer
        self.network, self.features = optimizer.network, optimizer.network.features
        self.threads = min(threads, settings.batch)
        self.rows = settings.batch // self.threads
        self.negligible = settings.negligible if settings.batch == 1 else 0
        self.lanes = LANES if self.negligible else min(self.rows, LANES)
        self.screened = Activations(self.network, LANES) if self.negligible else None
        self.batch = Activations(self.network, self.rows * self.threads)
        self.input_mask = np.zeros(self.rows * self.threads, np.intc)
        self.context_read = np.zeros((self.rows * self.threads, self.features.positions), np.int64)
        self.context = None
        self.context_delta = None
        self.gain, self.sparsity = 1 / (1 - settings.dropout), settings.sparsity

        # Windows are drawn afresh for each transition, so the noise itself need never change.
        draws = np.random.default_rng(0)
        self.input_noise, self.hidden_noise = [
            ((draws.random(NOISE + size, np.float32) >= rate) / np.float32(1 - rate)).astype(np.float32)
            for rate, size in (
                (settings.input_dropout, self.network.inputs), (settings.dropout, self.network.units)
            )
        ]

        self.owners, self.lane_memory = [], [Buffer() for _ in range(self.threads * self.lanes)]
        cdef size_t bounds = 2 * system.actions * sizeof(int)
        self.workers = <Worker*>self.allocate(self.threads * sizeof(Worker))
        for thread in range(self.threads):
            self.workers[thread].lanes = <Lane*>self.allocate(self.lanes * sizeof(Lane))
            self.workers[thread].best.bounds = <int*>self.allocate(bounds)
            for i in range(self.lanes):
                self.workers[thread].lanes[i].legal.bounds = <int*>self.allocate(bounds)

    cdef void* allocate(self, size_t size) except NULL:
        cdef Buffer memory = Buffer()
        self.owners.append(memory)
        return memset(memory.reserve(size), 0, size)

    cdef Input sentence(self, size_t index, int32_t* symbols) noexcept nogil:
        cdef int64_t first = self.starts[index], length = self.starts[index + 1] - first
        cdef Input sentence = make_input(length, self.symbols.shape[1], symbols, first)
        self.oracle.present(&self.gold[self.gold_starts[index]], &sentence)
        return sentence

    cdef int make_room(self) except -1:
        """Size the lanes for the longest sentence. They fill in order, so a few sentences need only a few."""
        cdef size_t index, steps = 0, length = 0
        cdef Input sentence
        for index in range(<size_t>self.gold_starts.shape[0]):
            sentence = self.sentence(index, NULL)
            steps = max(steps, <size_t>self.system.steps(&sentence))
            length = max(length, <size_t>sentence.length)
        cdef size_t size = (steps + 1) * sizeof(State) + length * self.symbols.shape[1] * sizeof(int32_t)
        cdef Lane* lane
        cdef Buffer memory
        for index, memory in enumerate(self.lane_memory):
            if index % self.lanes >= <size_t>self.gold_starts.shape[0]:
                continue
            lane = &self.workers[index // self.lanes].lanes[index % self.lanes]
            lane.states = <State*>memory.reserve(size)
            lane.sentence.symbols = <int32_t*>(lane.states + steps + 1)
        return 0

    def begin(self, examples, explores, double explore_prob, random):
        """Start a pass over some examples. Those marked in `explores` may leave the oracle's path."""
        self.symbols, self.forget, self.starts, self.gold, self.gold_starts = examples
        self.explores, self.explore_prob = explores, explore_prob
        self.make_room()
        # Adam moves the embeddings of unfilled rows too, so they may not depend on an earlier pass.
        self.batch.symbols[:, :] = 0
        cdef Worker* worker
        for thread in range(self.threads):
            worker = &self.workers[thread]
            worker.next, worker.random = thread, random.integers(1 << 63)
            worker.loss = worker.transitions = worker.tokens = worker.passed = 0
            for i in range(self.lanes):
                worker.lanes[i].step = worker.lanes[i].steps = worker.lanes[i].chosen = 0

    def read_context(self, context, context_delta):
        """Add these rows to the hidden layer from now on, and gather their derivatives. One thread only."""
        self.context, self.context_delta = context, context_delta

    def totals(self):
        """Return the summed loss, the transitions and the tokens of this pass so far."""
        workers = [
            (self.workers[i].loss, self.workers[i].transitions, self.workers[i].tokens)
            for i in range(self.threads)
        ]
        return tuple(map(sum, zip(*workers)))

    def run(self, int updates, pool=None):
        """Make up to so many updates, and say whether the pass goes on. `pool` runs the other threads."""
        self.barrier = Barrier(0, 0, False)
        try:
            helpers = [pool.submit(self.work, thread, updates) for thread in range(1, self.threads)]
            more = self.work(0, updates)
            for helper in helpers:
                helper.result()
        except BaseException:
            store_count(&self.barrier.broken, True)  # After Ctrl-C, no thread may wait for this one.
            raise
        return more

    def work(self, int thread, int updates):
        cdef int i, filled = 0
        with nogil:
            for _ in range(updates):
                self.fill_batch(&self.workers[thread], thread * self.rows)
                if thread == 0 and self.workers[0].filled:
                    self.optimizer.tick(1 + self.workers[0].passed)
                if not wait_for_all(&self.barrier, self.threads):
                    break
                filled = 0
                for i in range(self.threads):
                    filled += self.workers[i].filled
                if filled:
                    self.optimizer.update(self.batch, self.rows_in_use(), thread, self.threads)
                if not wait_for_all(&self.barrier, self.threads) or not filled:
                    break
        return filled > 0

    cdef inline int rows_in_use(self) noexcept nogil:
        """Rows before this may be unfilled too, in the shares of the other threads."""
        return (self.threads - 1) * self.rows + self.workers[self.threads - 1].filled

    cdef void fill_batch(self, Worker* worker, int first) noexcept nogil:
        """Fill this thread's rows of the batch with transitions, and take them forward and backward."""
        cdef Lane* lane
        cdef int i, row, low, high, start = first, end = first, last = first + self.rows
        if self.negligible:
            self.screen(worker)
        while end < last:
            low, high = self.system.actions, 0
            for i in range(self.lanes):
                lane = &worker.lanes[i]
                lane.row = -1
                if end < last and (lane.chosen if self.negligible else self.find_choice(worker, lane)):
                    lane.row, lane.chosen = end, False
                    end += 1
                    self.read_state(worker, lane)
                    low = min(low, lane.legal.bounds[0])
                    high = max(high, lane.legal.bounds[2 * lane.legal.ranges - 1])
            if start == end:
                break
            self.network.hidden_layer(self.batch, start, end)
            for row in range(start, end):
                multiply(
                    &self.batch.hidden[row, 0], &self.hidden_noise[draw(worker) % NOISE], self.network.units
                )
            self.network.output_layer(self.batch, start, end, low, high)
            for i in range(self.lanes):
                if worker.lanes[i].row >= 0:
                    self.judge(worker, &worker.lanes[i], self.batch)
                    self.explore(worker, &worker.lanes[i])
            start = end

        worker.filled = end - first
        if worker.filled:
            self.network.backward(self.batch, first, end, self.gain, self.sparsity)
        for row in range(first, end):
            multiply(
                &self.batch.input_delta[row, 0], &self.input_noise[self.input_mask[row]], self.network.inputs
            )
            if self.context is not None:
                self.return_context(row)
        for row in range(end, min(last, (self.threads - 1) * self.rows)):
            memset(&self.batch.logit_delta[row, 0], 0, self.network.actions * sizeof(float))
            memset(&self.batch.hidden_delta[row, 0], 0, self.network.units * sizeof(float))
            memset(&self.batch.input_delta[row, 0], 0, self.network.inputs * sizeof(float))

    cdef void return_context(self, int row) noexcept nogil:
        cdef int position
        for position in range(self.features.positions):
            if self.context_read[row, position] >= 0:
                add_scaled(
                    &self.context_delta[self.context_read[row, position], position, 0], 1,
                    &self.batch.hidden_delta[row, 0], self.network.units,
                )

    cdef void screen(self, Worker* worker) noexcept nogil:
        """Advance the lanes until one is chosen for an update, or the sentences run out."""
        cdef Lane* lane
        cdef Atoms atoms
        cdef int i, rows
        worker.passed = 0
        while True:
            for i in range(self.lanes):
                if worker.lanes[i].chosen:
                    return
            rows = 0
            for i in range(self.lanes):
                lane = &worker.lanes[i]
                lane.row = rows if self.find_choice(worker, lane) else -1
                if lane.row >= 0:
                    self.system.atoms(&lane.states[lane.step], &lane.sentence, &atoms)
                    self.features.extract(&atoms, &lane.sentence, &self.screened.symbols[rows, 0])
                    self.network.embed(self.screened, rows)
                    rows += 1
            if not rows:
                return
            self.network.hidden_layer(self.screened, 0, rows)
            self.network.output_layer(self.screened, 0, rows, 0, self.system.actions)
            for i in range(self.lanes):
                lane = &worker.lanes[i]
                if lane.row >= 0:
                    self.judge(worker, lane, self.screened)
                    lane.chosen = chance(worker, lane.error / self.negligible)
                    if not lane.chosen:
                        self.explore(worker, lane)
                        worker.passed += 1

    cdef bint find_choice(self, Worker* worker, Lane* lane) noexcept nogil:
        """Advance a lane to a state with several legal actions. Return False once the sentences run out."""
        while True:
            if lane.step == lane.steps:
                if worker.next >= <size_t>self.gold_starts.shape[0]:
                    return False
                self.load(worker, lane)
            clear_actions(&lane.legal)
            self.system.legal(&lane.states[lane.step], &lane.sentence, &lane.legal)
            if lane.legal.size > 1:
                return True
            self.move(lane, lane.legal.bounds[0])

    cdef void load(self, Worker* worker, Lane* lane) noexcept nogil:
        lane.sentence = self.sentence(worker.next, lane.sentence.symbols)
        cdef const int32_t* symbols = &self.symbols[lane.sentence.token, 0]
        cdef const float* forget = &self.forget[lane.sentence.token, 0]
        cdef int i
        for i in range(lane.sentence.length * lane.sentence.columns):
            lane.sentence.symbols[i] = UNKNOWN if forget[i] > 0 and chance(worker, forget[i]) else symbols[i]
        lane.gold, lane.explores = &self.gold[self.gold_starts[worker.next]], self.explores[worker.next]
        lane.step, lane.steps = 0, self.system.steps(&lane.sentence)
        make_initial(lane.states)
        worker.next += self.threads
        worker.tokens += lane.sentence.length

    cdef void read_state(self, Worker* worker, Lane* lane) noexcept nogil:
        cdef Atoms atoms
        cdef int position, token, row = lane.row
        self.system.atoms(&lane.states[lane.step], &lane.sentence, &atoms)
        self.features.extract(&atoms, &lane.sentence, &self.batch.symbols[row, 0])
        self.network.embed(self.batch, row)
        self.input_mask[row] = draw(worker) % NOISE
        multiply(&self.batch.input[row, 0], &self.input_noise[self.input_mask[row]], self.network.inputs)
        if self.context is None:
            return
        for position in range(self.features.positions):
            token = atoms.token[self.features.token_atom[position]]
            self.context_read[row, position] = -1
            if 0 <= token < lane.sentence.length:
                self.context_read[row, position] = lane.sentence.token + token
                add_scaled(
                    &self.batch.hidden[row, 0], 1, &self.context[lane.sentence.token + token, position, 0],
                    self.network.units,
                )

    cdef void judge(self, Worker* worker, Lane* lane, Activations batch) noexcept nogil:
        """The target is the oracle's best-scoring action. The loss is its cross-entropy among the legal."""
        cdef const float* logits = &batch.logits[lane.row, 0]
        cdef float* delta = &batch.logit_delta[lane.row, 0]
        cdef const Actions* legal = &lane.legal
        clear_actions(&worker.best)
        self.oracle.best(&lane.states[lane.step], &lane.sentence, lane.gold, legal, &worker.best)
        cdef int r, action, predicted = argmax(logits, legal)
        cdef float share, total = 0, scale = 1
        memset(delta, 0, self.network.actions * sizeof(float))
        if not worker.best.size:  # Gold has no label for this step.
            lane.predicted, lane.target, lane.loss, lane.error = predicted, predicted, 0, 0
            return
        cdef int target = argmax(logits, &worker.best)
        for r in range(legal.ranges):
            action = legal.bounds[2 * r]
            exponentiate(
                delta + action, logits + action, legal.bounds[2 * r + 1] - action, logits[predicted], &total
            )
        lane.predicted, lane.target = predicted, target
        lane.loss, lane.error = logf(total) + logits[predicted] - logits[target], 1 - delta[target] / total
        if 0 < lane.error < self.negligible:
            scale = self.negligible / lane.error
        share = scale / total
        for action in range(legal.bounds[0], legal.bounds[2 * legal.ranges - 1]):
            delta[action] *= share
        delta[target] = -scale * lane.error

    cdef void explore(self, Worker* worker, Lane* lane) noexcept nogil:
        """Count a transition that was judged, and follow the parser or the oracle."""
        worker.loss += lane.loss
        worker.transitions += 1
        cdef bint strays = lane.explores and chance(worker, self.explore_prob)
        self.move(lane, lane.predicted if strays else lane.target)

    cdef void move(self, Lane* lane, int action) noexcept nogil:
        cdef State* state = &lane.states[lane.step]
        state[1] = state[0]
        state[1].previous, state[1].action = state, action
        self.system.apply(state, action, &lane.sentence, state + 1)
        lane.step += 1
