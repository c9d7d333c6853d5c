# Row-major products in bfloat16 (tiles.h), or else by SciPy's BLAS, for training and the dense baseline.

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport saxpy, sgemm, sgemv


cdef extern from "thin_products.h" nogil:
    bint add_thin_layer(float*, int, const float*, const float*, int, int, int)
    bint add_thin_product(float*, int, const float*, int, const float*, int, int, int)

cdef extern from "tiles.h" nogil:
    bint tiles_granted()
    size_t tile_padded(size_t n)
    void tile_pack(
        const float* x, size_t stride, size_t count, size_t depth, bint columns, bint left, uint16_t* packed
    )
    void tile_multiply(
        const uint16_t* left, size_t m, const uint16_t* right, size_t n, size_t depth, const float* added,
        size_t added_stride, float* out, size_t stride,
    )
    bint tile_product(
        const float* a, size_t a_stride, bint a_columns, size_t m, const float* b, size_t b_stride,
        bint b_columns, size_t n, size_t depth, const float* added, size_t added_stride, float* out,
        size_t stride,
    )


cdef inline void matrix_product(
    float* out, int stride, const float* added, int added_stride, const float* a, int a_stride,
    bint a_columns, int m, const float* b, int b_stride, bint b_columns, int n, int depth,
) noexcept nogil:
    """out[i, j] is vector i of `a` by vector j of `b`, plus added[i, j] if given. That may be `out` itself.

    The vectors are the matrices' rows or columns.
    """
    cdef float alpha = 1, beta = added != NULL
    cdef int i
    if tile_product(
        a, a_stride, a_columns, m, b, b_stride, b_columns, n, depth, added, added_stride, out, stride
    ):
        return
    if added != NULL and added != out:
        for i in range(m):
            memcpy(out + <size_t>i * stride, added + <size_t>i * added_stride, n * sizeof(float))
    sgemm(
        "N" if b_columns else "T", "T" if a_columns else "N", &n, &m, &depth, &alpha, <float*>b, &b_stride,
        <float*>a, &a_stride, &beta, out, &stride,
    )


cdef inline void add_scaled(float* y, float a, const float* x, int n) noexcept nogil:
    """y += a x"""
    cdef int one = 1
    saxpy(&n, &a, <float*>x, &one, y, &one)


cdef inline void add_layer(
    float* y, int y_stride, const float* x, const float* weights, int rows, int inputs, int outputs
) noexcept nogil:
    """y += x weightsᵀ"""
    cdef float alpha = 1
    cdef int one = 1
    if rows == 1:
        sgemv("T", &inputs, &outputs, &alpha, <float*>weights, &inputs, <float*>x, &one, &alpha, y, &one)
    elif not add_thin_layer(y, y_stride, x, weights, rows, inputs, outputs):
        matrix_product(
            y, y_stride, y, y_stride, x, inputs, False, rows, weights, inputs, False, outputs, inputs
        )


cdef inline void add_product(
    float* y, int y_stride, const float* x, int x_stride, const float* weights, int rows, int inputs,
    int outputs,
) noexcept nogil:
    """y += x weights"""
    if not add_thin_product(y, y_stride, x, x_stride, weights, rows, inputs, outputs):
        matrix_product(
            y, y_stride, y, y_stride, x, x_stride, False, rows, weights, outputs, True, outputs, inputs
        )


cdef inline void back_through_layer(
    float* dx, const float* dy, const float* weights, int rows, int inputs, int outputs
) noexcept nogil:
    """dx = dy weights"""
    cdef int i
    if rows > 1:
        matrix_product(dx, inputs, NULL, 0, dy, outputs, False, rows, weights, inputs, True, inputs, outputs)
        return
    memset(dx, 0, inputs * sizeof(float))
    for i in range(outputs):  # Most of one example's deltas are zero: inactive units, illegal actions.
        if dy[i] != 0:
            add_scaled(dx, dy[i], weights + <size_t>i * inputs, inputs)


cdef inline void layer_gradient(
    float* gradient, const float* dy, int dy_stride, const float* x, int rows, int inputs, int outputs
) noexcept nogil:
    """gradient = dyᵀ x"""
    matrix_product(gradient, inputs, NULL, 0, dy, dy_stride, True, outputs, x, inputs, True, inputs, rows)
