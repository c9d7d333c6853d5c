cimport cython


@cython.final
cdef class Buffer:
    cdef char* data
    cdef size_t size

    cdef void* reserve(self, size_t size) except NULL nogil
    cdef void trim(self) noexcept nogil


cdef void* address(array, list owners) except? NULL
