"""Chooses among the kernels of kernels.h at run time."""

import os

from fastsr.errors import FastsrError

cdef extern from "kernels.h":
    const Kernels* kernel_sets
    int KERNEL_SETS
    int start_kernels()

cdef extern from "halves.h" nogil:
    void widen_halves(float*, const char*, size_t)
    bint halves_are_finite(const char*, size_t)
    void find_bounds(float*, int16_t*, const char*, size_t, int)
    void halves_to_bytes(uint8_t*, const char*, const float*, int)
    float weights_to_bytes(int8_t*, int32_t*, const float*, int)

cdef int features = start_kernels()
cdef dict usable = {
    kernel_sets[i].name.decode(): i for i in range(KERNEL_SETS) if not kernel_sets[i].needs & ~features
}

AVAILABLE = tuple(usable)


def default_kernel():
    """Name the kernel that FASTSR_KERNEL asks for, or else the fastest that this CPU runs."""
    name = os.environ.get("FASTSR_KERNEL", "").lower() or AVAILABLE[0]
    if name not in AVAILABLE:
        raise FastsrError(f"FASTSR_KERNEL is {name!r}, but this CPU runs only {', '.join(AVAILABLE)}")
    return name


cdef const Kernels* kernels_named(str name) except NULL:
    if name not in usable:
        raise ValueError(f"no kernel is named {name!r}")
    return &kernel_sets[<int>usable[name]]


def are_finite(const unsigned char[::1] halves):
    return not halves.shape[0] or halves_are_finite(<const char*>&halves[0], halves.shape[0] // 2)


cdef void widen(float* out, const char* halves, size_t count) noexcept nogil:
    widen_halves(out, halves, count)


cdef void column_bounds(
    float* bounds, int16_t* scratch, const char* halves, size_t rows, int width
) noexcept nogil:
    find_bounds(bounds, scratch, halves, rows, width)


cdef void to_bytes(uint8_t* out, const char* halves, const float* steps, int count) noexcept nogil:
    halves_to_bytes(out, halves, steps, count)


cdef float quantize(int8_t* packed, int32_t* total, const float* weights, int inputs) noexcept nogil:
    return weights_to_bytes(packed, total, weights, inputs)
