"""The arithmetic of shapes.py, entry by entry. NumPy's formulas and the kernel both run this."""

cimport cython
from libc.math cimport log, log1p

from termspace._base._types cimport f64

cdef enum:
    TABLED = 256

cdef struct Local:
    char letter  # SMART's: n, l, b or d
    f64 log_of_base

cdef struct Idf:
    f64 n_plus
    f64 df_plus
    bint odds
    f64 plus
    f64 log_of_base  # 0 for a weight of 1

cdef struct Damping:
    f64 a
    f64 b
    bint saturates
    f64 k1
    f64 gain
    f64 delta
    bint shifts  # delta goes inside the saturation, as in BM25L

cdef struct Likelihood:
    f64 scale  # the collection's tokens over mu
    bint is_slight  # so that 1 + a ratio would lose digits


@cython.final
cdef class LocalWeights:
    cdef Local local
    cdef f64[TABLED] table

    cdef f64 of(self, f64 count) noexcept nogil


cdef inline f64 local_weight(Local local, f64 tf) noexcept nogil:
    if local.letter == c"n":
        return tf
    if local.letter == c"b" or tf == 1:
        return 1
    if tf < 1:  # under a field's small weight, where a logarithm would turn negative
        return tf
    cdef f64 weight = 1.0 + log(tf) / local.log_of_base
    return weight if local.letter == c"l" else 1.0 + log(weight) / local.log_of_base


cdef inline f64 augmented(f64 tf, f64 max_tf) noexcept nogil:
    return 0.5 + 0.5 * tf / max_tf


cdef inline f64 likelihood_weight(Likelihood likelihood, f64 tf, f64 cf) noexcept nogil:
    """log is twice as fast as log1p, and good to ten digits if no ratio is under 1e-6."""
    cdef f64 ratio = tf * likelihood.scale / (cf + (cf == 0))
    return log1p(ratio) if likelihood.is_slight else log(1.0 + ratio)


cdef inline f64 idf_weight(Idf idf, f64 n, f64 df) noexcept nogil:
    if not idf.log_of_base:
        return 1
    cdef f64 ratio = (n - df * idf.odds + idf.n_plus) / (df + idf.df_plus)
    return log(max(ratio, 1.0) if idf.odds else ratio) / idf.log_of_base + idf.plus


cdef inline f64 divisor(Damping damping, f64 x) noexcept nogil:
    """A divisor of 0, as of a vector whose weights are all 0, divides as 1."""
    cdef f64 value = damping.a + damping.b * x
    return value + (value == 0)


cdef inline f64 saturated(Damping damping, f64 weight, f64 by) noexcept nogil:
    if damping.shifts:
        weight = weight / by + damping.delta
        return damping.gain * weight / (damping.k1 + weight)
    return damping.gain * (weight / (weight + damping.k1 * by)) + damping.delta


cdef inline f64 damped(Damping damping, f64 weight, f64 x) noexcept nogil:
    cdef f64 by = divisor(damping, x)
    return saturated(damping, weight, by) if damping.saturates else weight / by
