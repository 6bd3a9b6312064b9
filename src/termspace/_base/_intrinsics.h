/* Single machine instructions that C has no portable spelling for. */
#pragma once
#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>
static __inline int ts_lowest_bit(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
#define ts_prefetch(address) ((void)(address))
#else
#define ts_lowest_bit(x) __builtin_ctzll(x)
#define ts_prefetch(address) __builtin_prefetch(address)
#endif
