"""Terms' lists back to documents' vectors."""

from termspace._types cimport f32, f64, i64, u8, u16, u32

ctypedef fused value:
    u8
    u16
    u32
    f32
    f64


def scatter(
    const i64[::1] starts, const u32[::1] documents, const f64[::1] values, u32 first_term,
    i64[::1] cursors, u32[::1] row_terms, value[::1] row_values,
):
    """Append each posting of the terms from `first_term` on to its document's row."""
    cdef i64 term, at, to
    with nogil:
        for term in range(starts.shape[0] - 1):
            for at in range(starts[term], starts[term + 1]):
                to = cursors[documents[at]]
                cursors[documents[at]] = to + 1
                row_terms[to], row_values[to] = first_term + term, <value> values[at]
