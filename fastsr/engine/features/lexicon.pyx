"""From strings to symbol ids.

A token is a row of symbols with one column per field. A field is a spelling of the word (see spelling.pyx),
`tag`, `xpos`, `morph` for all the attributes together, or `morph.NAME` for one. `beginning` and `ending` are
the longest entries of their vocabularies that the lower-cased word starts and ends with.
"""

cimport cython
from cpython.list cimport PyList_GET_ITEM
from libc.stdint cimport int32_t, uint64_t

from fastsr.engine.features.spelling cimport (
    BEGINNING, ENDING, PREFIX, SUFFIX, Text, Word, is_plain, read_plain, read_word, spell
)
from fastsr.engine.kernels.platform cimport prefetch
from fastsr.engine.memory cimport Buffer, lines
from fastsr.trees.sentence cimport (
    Letters, Tokens, find_letters, hash_letters, letters_of, mixed, word_at, word_count
)

from array import array

from fastsr.engine.features.spelling import SPELLINGS

ATTRIBUTE = "morph."
AFFIXES = {"beginning": BEGINNING, "ending": ENDING}
UNKNOWN_SYMBOL, RESERVED_SYMBOLS = UNKNOWN, RESERVED

cdef enum:
    RECENT_WORDS = 8192
    HASHED_AHEAD = 32    # words, whose entries among those then come from memory side by side
    FETCHED_STRINGS = 256
    STRING_HEADER = 48   # bytes before its letters, or about that
    MOST_SPELLINGS = 32  # more than there are

cdef uint64_t SEED = 0xCBF29CE484222325, MULTIPLIER = 0x9E3779B97F4A7C15


cdef inline uint64_t hash_text(Text text) noexcept nogil:
    """Agrees with `hash_letters`."""
    cdef uint64_t key = SEED
    cdef int i
    for i in range(text.length):
        key = (key ^ text.data[i]) * MULTIPLIER
    return mixed(key)


cdef inline uint64_t hash_string(str text) noexcept:
    return hash_letters(letters_of(text))


cdef inline uint64_t hash_attribute(uint64_t name, uint64_t value) noexcept:
    """A set of attributes hashes to the sum of these, whatever their order."""
    return mixed(name + 3 * value)


cdef uint64_t hash_symbol(symbol) except? 0:
    cdef uint64_t key = 0
    if type(symbol) is str:
        return hash_string(symbol)
    for name, value in (<dict?>symbol).items():
        key += hash_attribute(hash_string(<str?>name), hash_string(<str?>value))
    return key


cdef inline int32_t look_up(const Field* field, uint64_t key, int32_t default) noexcept nogil:
    cdef size_t i = key & field.mask
    while field.slots[i].symbol >= 0:
        if field.slots[i].key == key:
            return field.slots[i].symbol
        i = (i + 1) & field.mask
    return default


cdef int32_t symbol_of(Word* word, const Field* field) noexcept nogil:
    if field.spelling < BEGINNING:
        return look_up(field, hash_text(spell(word, field.spelling, field.size)), UNKNOWN)
    cdef int32_t symbol
    cdef int size, affix = PREFIX if field.spelling == BEGINNING else SUFFIX
    for size in range(min(word.length, field.size), 0, -1):
        symbol = look_up(field, hash_text(spell(word, affix, size)), UNKNOWN)
        if symbol != UNKNOWN:
            return symbol
    return UNKNOWN


cdef void look_up_word(Word* word, const Field* table, const int* columns, int count, int32_t* out) noexcept:
    """Ask for all of a word's slots before reading any, since few of a rare word's are in the cache."""
    cdef uint64_t keys[MOST_SPELLINGS]
    cdef const Field* field
    cdef int i
    for i in range(count):
        field = &table[columns[i]]
        if field.spelling < BEGINNING:
            keys[i] = hash_text(spell(word, field.spelling, field.size))
            prefetch(field.slots + (keys[i] & field.mask))
    for i in range(count):
        field = &table[columns[i]]
        out[i] = look_up(field, keys[i], UNKNOWN) if field.spelling < BEGINNING else symbol_of(word, field)


cdef void fetch_strings(list strings) noexcept:
    """A caller's strings lie all over memory. Ask for them together, and not each as it is read."""
    cdef Py_ssize_t i
    if strings is not None:
        for i in range(min(len(strings), FETCHED_STRINGS)):
            prefetch(PyList_GET_ITEM(strings, i))
            prefetch(<char*>PyList_GET_ITEM(strings, i) + STRING_HEADER)


cdef int encode_column(list values, const Field* field, int32_t* symbols, int columns, int length) except -1:
    """Encode tags, and return how many are missing."""
    cdef int i, missing = 0
    fetch_strings(values)
    for i in range(length):
        value = None if values is None else values[i]
        missing += value is None
        symbols[i * columns + field.column] = (
            MISSING if value is None else look_up(field, hash_string(<str?>value), UNKNOWN)
        )
    return missing


@cython.final
cdef class Lexicon:
    def __init__(self, dict vocabularies):
        """Take each field's values, commonest first."""
        self.vocabularies, self.fields, self.columns = vocabularies, list(vocabularies), len(vocabularies)
        self.sizes = {field: RESERVED + len(values) for field, values in vocabularies.items()}
        self.tag, self.xpos, self.morph = self.column("tag"), self.column("xpos"), self.column("morph")
        cdef Buffer table = Buffer()
        self.table, self.owners = <Field*>table.reserve(self.columns * sizeof(Field)), [table]

        spelled, attributes = [], {}
        for column, (field, values) in enumerate(vocabularies.items()):
            self.table[column] = self.index(values, None)
            self.table[column].column = column
            if field in SPELLINGS:
                self.table[column].spelling, self.table[column].size = SPELLINGS[field]
                spelled.append(column)
            elif field in AFFIXES:
                self.table[column].spelling = AFFIXES[field]
                self.table[column].size = max(map(len, values), default=0)
                spelled.append(column)
            elif field.startswith(ATTRIBUTE):
                attributes[field.removeprefix(ATTRIBUTE)] = column
            elif field not in ("tag", "xpos", "morph"):
                raise ValueError(f"{field!r} is not a field of a token")
        self.spelled, self.attribute_columns = array("i", spelled), array("i", attributes.values())
        self.recent_keys = <uint64_t*>lines(RECENT_WORDS * sizeof(uint64_t), self.owners)
        self.recent_symbols = <int32_t*>lines(RECENT_WORDS * len(spelled) * sizeof(int32_t), self.owners)
        self.attributes = self.index(list(attributes), list(attributes.values()))

    cpdef int column(self, str field):
        return self.fields.index(field) if field in self.vocabularies else -1

    cdef Field index(self, list keys, list symbols) except *:
        """Without `symbols`, the keys are numbered in order."""
        cdef Buffer memory = Buffer()
        cdef size_t i, k, size = 1 << (len(keys) + len(keys) // 2).bit_length()
        cdef Slot* slots = <Slot*>memory.reserve(size * sizeof(Slot))
        cdef uint64_t key
        self.owners.append(memory)
        for i in range(size):
            slots[i].symbol = -1
        for k in range(<size_t>len(keys)):
            key = hash_symbol(keys[k])
            i = key & (size - 1)
            while slots[i].symbol >= 0 and slots[i].key != key:
                i = (i + 1) & (size - 1)
            slots[i].key, slots[i].symbol = key, <int>(RESERVED + k) if symbols is None else <int>symbols[k]
        return Field(-1, 0, 0, slots, size - 1)

    cdef int encode_words(self, Tokens tokens, int32_t* symbols) except -1:
        """Fill in the spelled columns, and return how many words are only white space."""
        cdef Word word
        cdef bint visible, quoted = False, was_quoted
        cdef int i, blank = 0, fields = self.spelled.shape[0]
        cdef uint64_t key
        cdef int32_t* recent
        cdef Letters letters
        cdef uint64_t keys[HASHED_AHEAD]
        cdef Py_ssize_t token, length = word_count(tokens)
        fetch_strings(tokens._words)
        for token in range(length):
            if token % HASHED_AHEAD == 0:
                for i in range(min(length - token, HASHED_AHEAD)):
                    find_letters(tokens, token + i, &letters)
                    keys[i] = hash_letters(letters)
                    prefetch(&self.recent_keys[keys[i] % RECENT_WORDS])
                    prefetch(self.recent_symbols + keys[i] % RECENT_WORDS * fields)
            key = keys[token % HASHED_AHEAD]
            recent = self.recent_symbols + key % RECENT_WORDS * fields
            if self.recent_keys[key % RECENT_WORDS] != key:
                was_quoted = quoted
                find_letters(tokens, token, &letters)
                if is_plain(letters):
                    visible = read_plain(letters, &word, &quoted)
                else:
                    visible = read_word(word_at(tokens, token), &word, &quoted)
                blank += not visible
                if fields:
                    look_up_word(&word, self.table, &self.spelled[0], fields, recent)
                # A blank must be counted each time, and a quote's symbols depend on the quotes before it.
                self.recent_keys[key % RECENT_WORDS] = key if visible and quoted == was_quoted else 0
            for i in range(fields):
                symbols[self.spelled[i]] = recent[i]
            symbols += self.columns
        return blank

    cdef int encode_tags(self, Tokens tokens, int32_t* symbols, bint bare_is_missing) except -1:
        """Fill in the other columns, and return how many tags are missing.

        A word without attributes lacks them if its tag is missing too, or if `bare_is_missing`.
        """
        cdef int i, k, column, missing = 0, length = word_count(tokens)
        cdef uint64_t bundle, name_key, value_key
        cdef int32_t empty
        cdef dict attributes
        for values in (tokens.tags, tokens.xpos, tokens.morph):
            if values is not None and len(<list>values) != length:
                raise ValueError("the words of a sentence changed after it was made")
        if self.tag >= 0:
            missing += encode_column(tokens.tags, &self.table[self.tag], symbols, self.columns, length)
        if self.xpos >= 0:
            missing += encode_column(tokens.xpos, &self.table[self.xpos], symbols, self.columns, length)
        if self.morph < 0 and not self.attribute_columns.shape[0]:
            return missing

        for i in range(length):
            attributes = None if tokens.morph is None else <dict?>tokens.morph[i]
            empty = ABSENT
            if not attributes and (bare_is_missing or tokens.tags is None or tokens.tags[i] is None):
                empty = MISSING
            for k in range(self.attribute_columns.shape[0]):
                symbols[self.attribute_columns[k]] = empty
            bundle = 0
            if attributes:
                for name, value in attributes.items():
                    name_key, value_key = hash_string(<str?>name), hash_string(<str?>value)
                    bundle += hash_attribute(name_key, value_key)
                    column = look_up(&self.attributes, name_key, -1)
                    if column >= 0:
                        symbols[column] = look_up(&self.table[column], value_key, UNKNOWN)
            if self.morph >= 0:
                symbols[self.morph] = (
                    MISSING if empty == MISSING else look_up(&self.table[self.morph], bundle, UNKNOWN)
                )
            symbols += self.columns
        return missing

    def knows(self, str word):
        """Say whether a word, in any case, is in the vocabulary `lower`."""
        cdef Word spelled
        cdef bint quoted = False
        cdef int column = self.column("lower")
        read_word(word, &spelled, &quoted)
        return column >= 0 and symbol_of(&spelled, &self.table[column]) != UNKNOWN

    cdef int32_t[::1] symbols_of(self, Tokens tokens):
        """Return a sentence's rows of symbols, end to end. A tag that is not given is ABSENT."""
        cdef int32_t[::1] symbols = array("i", [ABSENT]) * (word_count(tokens) * max(self.columns, 1))
        cdef Py_ssize_t i
        if word_count(tokens):
            self.encode_words(tokens, &symbols[0])
            self.encode_tags(tokens, &symbols[0], False)
        for i in range(symbols.shape[0]):
            symbols[i] = max(symbols[i], <int32_t>ABSENT)
        return symbols

    def encode(self, sentences):
        """Return the symbols of all the sentences as one matrix."""
        import numpy as np

        symbols = np.concatenate([self.symbols_of(tokens) for tokens in sentences])
        return symbols.reshape(-1, max(self.columns, 1))
