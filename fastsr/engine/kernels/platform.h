/* What GCC, Clang and MSVC each spell in their own way. */
#ifndef FASTSR_PLATFORM_H
#define FASTSR_PLATFORM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FASTSR_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FASTSR_ARM 1
#endif

#if defined(__GNUC__) || defined(__clang__)

#define INLINE static inline __attribute__((always_inline))
#define TARGET(features) __attribute__((target(features)))
#define prefetch(line) __builtin_prefetch(line, 0, 2)
#define count_ones(bits) __builtin_popcount(bits)
#define lowest_one(bits) __builtin_ctzll(bits)

static inline int load_count(const int *count) { return __atomic_load_n(count, __ATOMIC_ACQUIRE); }
static inline void store_count(int *count, int value) { __atomic_store_n(count, value, __ATOMIC_RELEASE); }
static inline int add_to_count(int *count, int more) { return __atomic_add_fetch(count, more, __ATOMIC_ACQ_REL); }

#else /* MSVC, which lets any function use any instruction */

#include <intrin.h>

#define INLINE static __forceinline
#define TARGET(features)
#ifdef FASTSR_X86
#define prefetch(line) _mm_prefetch((const char *)(line), _MM_HINT_T1)
#define count_ones(bits) ((int)__popcnt(bits))
#define order_memory() _ReadWriteBarrier() /* The processor keeps the order; only the compiler must be told. */
#else
#define prefetch(line) __prefetch(line)
#define order_memory() __dmb(_ARM64_BARRIER_ISH)
#endif

static inline int lowest_one(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}

static inline int load_count(const int *count) {
    int value = *(const volatile int *)count;
    order_memory();
    return value;
}

static inline void store_count(int *count, int value) { _InterlockedExchange((volatile long *)count, value); }
static inline int add_to_count(int *count, int more) { return _InterlockedExchangeAdd((volatile long *)count, more) + more; }

#endif

#define increment_count(count) add_to_count(count, 1)

/* Keeps a vector in a register, where GCC would load it again or reorder sums until it runs out of them. */
#if defined(__GNUC__) && defined(FASTSR_X86)
#define PIN(vector) __asm__("" : "+x"(vector))
#define PIN_WIDE(vector) __asm__("" : "+v"(vector)) /* in any of the 32 of AVX-512 */
#else
#define PIN(vector) ((void)0)
#define PIN_WIDE(vector) ((void)0)
#endif

#ifdef _WIN32
__declspec(dllimport) int __stdcall SwitchToThread(void); /* Declared here, since windows.h defines names of ours. */
#define yield_processor() SwitchToThread()
#else
#include <sched.h>
#define yield_processor() sched_yield()
#endif

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Memory that is read at random is quicker in huge pages, which Linux may give only to those who ask. */
static inline void prefer_huge_pages(char *start, size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t skip = -(uintptr_t)start % 4096;
    if (size >= 1 << 22) madvise(start + skip, size - skip, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}

static inline int32_t four_bytes(const void *bytes) {
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

#endif
