"""Checked allocation for compiled loops."""

cimport cython
from libc.stdlib cimport calloc, free, realloc

from fastsr.engine.kernels.platform cimport prefer_huge_pages

cdef enum:
    CACHE_LINE = 64
    KEPT_BYTES = 8 << 20


@cython.final
cdef class Buffer:
    """Memory that grows on demand, without the GIL."""

    def __dealloc__(self):
        free(self.data)

    cdef void* reserve(self, size_t size) except NULL nogil:
        """Make room for `size` bytes. The contents are kept, but may move."""
        cdef void* grown
        if size > self.size or self.data == NULL:
            size += size // 2 + CACHE_LINE
            grown = realloc(self.data, size)
            if grown == NULL:
                with gil:
                    raise MemoryError(f"cannot allocate {size} bytes")
            self.data, self.size = <char*>grown, size
        return self.data

    cdef void trim(self) noexcept nogil:
        """Give back what one huge sentence took."""
        if self.size > KEPT_BYTES:
            free(self.data)
            self.data, self.size = NULL, 0


cdef const char* address(const unsigned char[::1] data, list owners) except? NULL:
    """Point to some bytes, and put them in `owners` to keep them alive."""
    owners.append(data)
    return <const char*>&data[0]


cdef void* lines(size_t size, list owners) except NULL:
    """Return zeros that start on a cache line, and live as long as `owners`.

    Pages take no memory until they are written.
    """
    cdef Buffer memory = Buffer()
    memory.data = <char*>calloc(size + CACHE_LINE, 1)
    if memory.data == NULL:
        raise MemoryError(f"cannot allocate {size} bytes")
    prefer_huge_pages(memory.data, size)
    owners.append(memory)
    return memory.data + -<size_t>memory.data % CACHE_LINE


def round_up(Py_ssize_t size, Py_ssize_t block):
    return (size + block - 1) // block * block
