/* Comparisons that give one bit for each lane, which compilers do not find by themselves. */
#pragma once
#include <stdint.h>

/* A function declared with this return type is also compiled for AVX2, and chosen at load time. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(TERMSPACE_PORTABLE)
#define TS_DISPATCHED __attribute__((target_clones("avx2", "default"))) void
#else
#define TS_DISPATCHED void
#endif

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(TERMSPACE_PORTABLE)
#include <emmintrin.h>
#define TS_ABOVE(at) _mm_cmpgt_epi16(_mm_loadu_si128((const __m128i *)(v + at)), _mm_set1_epi16(cut))
#define TS_REACH(at) _mm_castps_si128(_mm_cmpge_ps(_mm_loadu_ps(v + at), _mm_set1_ps(cut)))
static inline uint64_t ts_above16(const int16_t *v, int16_t cut) {
    return _mm_movemask_epi8(_mm_packs_epi16(TS_ABOVE(0), TS_ABOVE(8)));
}
static inline uint32_t ts_reach16(const float *v, float cut) {
    return _mm_movemask_epi8(_mm_packs_epi16(
        _mm_packs_epi32(TS_REACH(0), TS_REACH(4)), _mm_packs_epi32(TS_REACH(8), TS_REACH(12))));
}
#else
#define TS_LANES(test) uint32_t bits = 0; for (int i = 0; i < 16; i++) bits |= (test) << i; return bits;
static inline uint64_t ts_above16(const int16_t *v, int16_t cut) { TS_LANES(v[i] > cut) }
static inline uint32_t ts_reach16(const float *v, float cut) { TS_LANES(v[i] >= cut) }
#endif
