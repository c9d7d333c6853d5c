/* Every set of inference kernels that this compiler can build, fastest first.
 *
 * All give the same bits. Integer sums saturate or cannot overflow, and floating-point work is done lane by lane,
 * without fused multiply-adds.
 */
#ifndef FASTSR_KERNELS_H
#define FASTSR_KERNELS_H

#include "cpu.h"
#include "portable.h"
#if defined(FASTSR_X86)
#include "avx512.h"
#include "avxvnni.h"
#elif defined(FASTSR_ARM)
#include "neon.h"
#endif

#define ROW_KERNELS(isa, argmax) sum_rows_##isa, rectify_##isa, output_##isa, argmax, sum_exp_##isa, fold_##isa

static const Kernels kernel_sets[] = {
#if defined(FASTSR_X86)
    {"avx512vnni", HAS_AVX512_VNNI, ROW_KERNELS(avx512, argmax_avx512), project_avx512vnni, lstm_avx512vnni},
#ifdef FASTSR_AVX_VNNI
    {"avxvnni", HAS_AVX_VNNI, ROW_KERNELS(avx2, argmax_avx2), project_avxvnni, lstm_avx2},
#endif
    {"avx2", HAS_AVX2, ROW_KERNELS(avx2, argmax_avx2), project_avx2, lstm_avx2},
#elif defined(FASTSR_ARM) /* NEON is part of the base instruction set, so the compiler has vectorized argmax. */
    {"neondot", HAS_DOT, ROW_KERNELS(neon, argmax_portable), project_neondot, lstm_neon},
    {"neon", HAS_NEON, ROW_KERNELS(neon, argmax_portable), project_neon, lstm_neon},
#endif
    {"portable", 0, ROW_KERNELS(portable, argmax_portable), project_portable, lstm_portable},
};

enum { KERNEL_SETS = sizeof kernel_sets / sizeof *kernel_sets };

/* Call this once before any kernel. It returns the CPU's features. */
static int start_kernels(void) {
#if defined(FASTSR_X86)
    list_set_bits();
#endif
    return cpu_features();
}

#endif
