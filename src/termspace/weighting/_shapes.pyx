"""The arithmetic of shapes.py, on arrays."""

import numpy as np

from termspace._base._buffers cimport memory_of
from termspace._base._types cimport i64

cdef enum:
    REMEMBERED = 1024  # counts and frequencies repeat, and a logarithm is slow


def local_weights(const f64[:] tf, Local local):
    all_weights = np.empty(tf.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef f64[REMEMBERED] keys, values
    cdef i64 at, slot
    with nogil:
        for slot in range(REMEMBERED):
            keys[slot] = -1
        for at in range(tf.shape[0]):
            slot = <i64> min(tf[at], 1e18) & (REMEMBERED - 1)
            if keys[slot] != tf[at]:
                keys[slot], values[slot] = tf[at], local_weight(local, tf[at])
            weights[at] = values[slot]
    return all_weights


def idf_weights(f64 n, const f64[:] df, Idf idf):
    all_weights = np.empty(df.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef f64[REMEMBERED] keys, values
    cdef i64 at, slot
    with nogil:
        for slot in range(REMEMBERED):
            keys[slot] = -1
        for at in range(df.shape[0]):
            slot = <i64> df[at] & (REMEMBERED - 1)
            if keys[slot] != df[at]:
                keys[slot], values[slot] = df[at], idf_weight(idf, n, df[at])
            weights[at] = values[slot]
    return all_weights


def damped_weights(const f64[::1] undamped, const f64[::1] x, Damping damping):
    all_weights = np.empty(undamped.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef i64 at
    with nogil:
        for at in range(min(undamped.shape[0], x.shape[0])):
            weights[at] = damped(damping, undamped[at], x[at])
    return all_weights
