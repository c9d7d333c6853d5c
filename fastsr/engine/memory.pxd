cimport cython


@cython.final
cdef class Buffer:
    cdef char* data
    cdef size_t size

    cdef void* reserve(self, size_t size) except NULL nogil
    cdef void trim(self) noexcept nogil


cdef const char* address(const unsigned char[::1] data, list owners) except? NULL
cdef void* lines(size_t size, list owners) except NULL
