cdef enum Category:
    UNSEEN
    SPACE
    LOWER
    UPPER
    CASELESS
    DIGIT
    IDEOGRAPH
    EXTENDER   # marks, joiners, skin tones: part of the character before them
    PICTOGRAPH
    OPENER
    CLOSER
    QUOTE
    STOP       # ends a sentence when a space follows
    WIDE_STOP  # ends a sentence in a script that is written without spaces
    OTHER

cdef enum:
    ZERO_WIDTH_JOINER = 0x200D

cdef unsigned char* categories  # by code point, filled on first sight

cdef Category classify(Py_UCS4 c) noexcept


cdef inline Category category(Py_UCS4 c) noexcept:
    cdef Category known = <Category>categories[<unsigned int>c]
    return known if known != UNSEEN else classify(c)


cdef inline Py_UCS4 at(const Py_UCS4* text, Py_ssize_t i, Py_ssize_t end) noexcept:
    """Read a character; everything past the end is a space."""
    if i < end:
        return text[i]
    return " "


cdef inline bint is_letter(Py_UCS4 c) noexcept:
    return LOWER <= category(c) <= CASELESS


cdef inline bint is_digit(Py_UCS4 c) noexcept:
    return category(c) == DIGIT


cdef inline bint is_alnum(Py_UCS4 c) noexcept:
    return LOWER <= category(c) <= DIGIT


cdef inline bint is_apostrophe(Py_UCS4 c) noexcept:
    return c in "'’ʼ´`"


cdef inline bint is_hyphen(Py_UCS4 c) noexcept:
    return c in "-\u2010\u2011"


cdef inline bint is_regional(Py_UCS4 c) noexcept:
    """Two of these make a flag."""
    return 0x1F1E6 <= <unsigned int>c <= 0x1F1FF


cdef inline Py_UCS4 folded(Py_UCS4 c) noexcept:
    """Lower the case of an ASCII letter."""
    return <Py_UCS4>(<unsigned int>c | 32) if 65 <= <unsigned int>c <= 90 else c
