/* Machine instructions that C has no spelling for. Each has a portable form too. */
#pragma once
#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>
static __inline int ts_lowest_bit(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
#define ts_prefetch(address) ((void)(address))
#define TS_ANYWHERE
#else
#define ts_lowest_bit(x) __builtin_ctzll(x)
#define ts_prefetch(address) __builtin_prefetch(address)
#define TS_ANYWHERE __attribute__((aligned(1), may_alias))
#endif

/* Numbers that may lie at any address, as they do in a posting list. */
typedef uint16_t TS_ANYWHERE ts_u16;
typedef uint32_t TS_ANYWHERE ts_u32;
typedef uint64_t TS_ANYWHERE ts_u64;
typedef float TS_ANYWHERE ts_f32;
typedef double TS_ANYWHERE ts_f64;

/* A function declared with the return type TS_DISPATCHED is also compiled for AVX2, and chosen at
   load time. One with TS_WIDEST may use AVX-512, so call it only if ts_has_widest(). */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(TERMSPACE_PORTABLE)
#if __GNUC__ >= 12 /* which would otherwise split stores of 0 from their loops */
#define TS_WHOLE flatten, optimize("no-tree-loop-distribute-patterns")
#else
#define TS_WHOLE flatten
#endif
#define TS_DISPATCHED __attribute__((target_clones("avx2", "default"), TS_WHOLE)) void
#define TS_WIDEST __attribute__((target("avx512bw,avx512vl,prefer-vector-width=512"), TS_WHOLE)) void
#define ts_has_widest() (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
#else
#define TS_DISPATCHED void
#define TS_WIDEST void
#define ts_has_widest() 0
#endif

/* A bit for each of 16 values that is above the cut. */
#if (defined(__SSE2__) || defined(_M_X64)) && !defined(TERMSPACE_PORTABLE)
#include <emmintrin.h>
#define TS_LOAD(at) _mm_loadu_si128((const __m128i *)(v + at))
#define TS_ABOVE(at) _mm_cmpgt_epi16(TS_LOAD(at), _mm_set1_epi16(cut))
static inline uint32_t ts_above16(const int16_t *v, int16_t cut) {
    return _mm_movemask_epi8(_mm_packs_epi16(TS_ABOVE(0), TS_ABOVE(8)));
}
#else
static inline uint32_t ts_above16(const int16_t *v, int16_t cut) {
    uint32_t bits = 0;
    for (int i = 0; i < 16; i++) bits |= (uint32_t)(v[i] > cut) << i;
    return bits;
}
#endif

/* On 16 lanes: set to table[indexes[i]]; add table[nibbles[i] >> shift & 15]; and subtract `by`
   where a bit is clear. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(TERMSPACE_PORTABLE)
typedef uint8_t __attribute__((vector_size(16))) TS_ANYWHERE ts_bytes;
typedef int16_t __attribute__((vector_size(32))) TS_ANYWHERE ts_shorts;
#define TS_BITS (ts_shorts){1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, -32768}
#define ts_look_up16(v, table, indexes) \
    (*(ts_bytes *)(v) = __builtin_shuffle(*(const ts_bytes *)(table), *(const ts_bytes *)(indexes)))
#define ts_add_looked_up16(v, table, nibbles, shift) (*(ts_shorts *)(v) += __builtin_convertvector( \
    __builtin_shuffle(*(const ts_bytes *)(table), *(const ts_bytes *)(nibbles) >> (shift)), ts_shorts))
#define ts_subtract_unless16(v, bits, by) \
    (*(ts_shorts *)(v) -= ((TS_BITS & (int16_t)(bits)) == 0) & (int16_t)(by))
#else
#define ts_look_up16(v, table, indexes) for (int i = 0; i < 16; i++) (v)[i] = (table)[(indexes)[i]]
#define ts_add_looked_up16(v, table, nibbles, shift) \
    for (int i = 0; i < 16; i++) (v)[i] += (table)[(nibbles)[i] >> (shift) & 15]
#define ts_subtract_unless16(v, bits, by) for (int i = 0; i < 16; i++) (v)[i] -= (bits) >> i & 1 ? 0 : (by)
#endif
