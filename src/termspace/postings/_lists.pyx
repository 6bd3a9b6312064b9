"""One segment's posting lists, at three bytes a posting.

An entry is a uint16 gap from the document before and a uint8 count. A count of 0 is no posting:
its gap is in units of 65,536 documents. A count of 255 stands for the next value in a side table.
Lists of given weights have a count of 1 and a float32 for each posting.
"""

import numpy as np

from libc.math cimport isfinite

cdef enum:
    CHECK_BLOCK = 1 << 15

TABLE_WIDTH = LARGE + 1

DTYPES = {
    "starts": np.int64, "df": np.uint32, "gaps": np.uint16, "counts": np.uint8,
    "large_at": np.int64, "large": np.float64, "weights": np.float32,
}


cdef inline u32 step(u16 gap, u8 count) noexcept nogil:
    return <u32> gap << (16 * (count == SKIP))


cdef inline i64 count_skips(const u32[::1] documents, i64 first, i64 last) noexcept nogil:
    cdef i64 at
    cdef u32 skips = first < last and documents[first] > 0xFFFF
    for at in range(first + 1, last):
        skips += documents[at] - documents[at - 1] > 0xFFFF
    return skips


cdef class Lists:
    def __init__(self, arrays):
        self.arrays = {name: arrays[name] for name in DTYPES}
        self.starts, self.df = arrays["starts"], arrays["df"]
        self.gaps, self.counts = arrays["gaps"], arrays["counts"]
        self.large_at, self.large = arrays["large_at"], arrays["large"]
        self.weights = arrays["weights"]
        self.weighted = self.weights.shape[0] > 0

    def __len__(self):
        return self.gaps.shape[0]

    @staticmethod
    def encode(
        const i64[::1] bounds, const u32[::1] documents, const f64[::1] values, bint weighted
    ):
        """Term t's postings are documents[bounds[t]:bounds[t + 1]], which ascend."""
        cdef i64 term, at, terms = bounds.shape[0] - 1, size = documents.shape[0], end = 0
        cdef u32 before
        with nogil:
            for term in range(terms):
                size += count_skips(documents, bounds[term], bounds[term + 1])
        arrays = {
            "starts": np.zeros(terms + 1, np.int64),
            "df": np.diff(bounds).astype(np.uint32),
            "gaps": np.empty(size, np.uint16),
            "counts": np.empty(size, np.uint8),
            "weights": np.zeros(size if weighted else 0, np.float32),
        }
        cdef i64[::1] starts = arrays["starts"]
        cdef u16[::1] gaps = arrays["gaps"]
        cdef u8[::1] counts = arrays["counts"]
        cdef f32[::1] weights = arrays["weights"]
        cdef u32 gap
        with nogil:
            for term in range(terms):
                before = 0
                for at in range(bounds[term], bounds[term + 1]):
                    gap, before = documents[at] - before, documents[at]
                    # A skip is written every time, and kept only if it is needed.
                    gaps[end], counts[end] = gap >> 16, SKIP
                    end += gap > 0xFFFF
                    gaps[end] = <u16> gap
                    if weighted:
                        counts[end], weights[end] = 1, <f32> values[at]
                    else:
                        counts[end] = <u8> min(<i64> values[at], LARGE)
                    end += 1
                starts[term + 1] = end
        arrays["large_at"] = np.flatnonzero(arrays["counts"] == LARGE)
        plain = np.asarray(values)
        arrays["large"] = plain[plain >= LARGE] if len(arrays["large_at"]) else np.empty(0)
        return Lists(arrays)

    @staticmethod
    def concatenate(parts, i64 capacity):
        """The lists of consecutive ranges of terms, of at most `capacity` entries in all, as one.

        Each part is copied as it comes, so that the next can use its memory.
        """
        pieces = {name: [np.zeros(int(name == "starts"), dtype)] for name, dtype in DTYPES.items()}
        whole, end = {}, 0
        for part in parts:
            moved = {
                "starts": part.arrays["starts"][1:] + end,
                "large_at": part.arrays["large_at"] + end,
            }
            for name, array in (part.arrays | moved).items():
                if name not in ("gaps", "counts", "weights"):
                    pieces[name].append(array)
                elif len(array):
                    if name not in whole:
                        whole[name] = np.empty(capacity, array.dtype)
                    whole[name][end:end + len(array)] = array
            end += len(part)
        for array in whole.values():
            array.resize(end, refcheck=False)
        return Lists({name: np.concatenate(arrays) for name, arrays in pieces.items()} | whole)

    cdef i64 first_large(self, i64 position) noexcept nogil:
        cdef i64 low = 0, high = self.large_at.shape[0], middle
        while low < high:
            middle = (low + high) >> 1
            if self.large_at[middle] < position:
                low = middle + 1
            else:
                high = middle
        return low

    cdef i64 count_live(self, i64 term, const u8* deleted) noexcept nogil:
        if not deleted:
            return self.df[term]
        cdef i64 at, live = 0
        cdef u32 document = 0
        for at in range(self.starts[term], self.starts[term + 1]):
            document += step(self.gaps[at], self.counts[at])
            live += (self.counts[at] != SKIP) & (deleted[document] == 0)
        return live

    cdef i64 decode(
        self, i64 term, const u8* deleted, u32 base, u32* documents, f64* values
    ) noexcept nogil:
        """Write a term's live postings and return their number."""
        cdef i64 at, size = 0, large = self.first_large(self.starts[term])
        cdef const u16* gaps = &self.gaps[0]
        cdef const u8* counts = &self.counts[0]
        cdef u32 document = 0
        cdef u8 count
        cdef f64 value
        cdef bint weighted = self.weighted
        for at in range(self.starts[term], self.starts[term + 1]):
            count = counts[at]
            document += step(gaps[at], count)
            value = self.weights[at] if weighted else count
            if count == LARGE:
                value = self.large[large]
                large += 1
            if count != SKIP and not (deleted and deleted[document]):
                documents[size], values[size] = base + document, value
                size += 1
        return size

    def sum_by_document(
        self, const f64[:, ::1] table, const i64[::1] rows, const f64[::1] large, i64 documents
    ):
        """Each document's sum of table[rows[term], count], adding in the order of the terms.

        Column 0 must be 0. The i-th count of the side table adds large[i].
        """
        all_sums = np.zeros(documents)
        cdef f64[::1] sums = all_sums
        cdef i64 term, at, next_large = 0
        cdef const f64* row
        cdef const u16[::1] gaps = self.gaps
        cdef const u8[::1] counts = self.counts
        cdef u32 document
        cdef u8 count
        with nogil:
            for term in range(self.df.shape[0]):
                row, document = &table[rows[term], 0], 0
                for at in range(self.starts[term], self.starts[term + 1]):
                    count = counts[at]
                    document += step(gaps[at], count)
                    if count == LARGE:
                        sums[document] += large[next_large]
                        next_large += 1
                    else:
                        sums[document] += row[count]
        return all_sums

    def check(self, i64 terms, i64 documents):
        """Raise ValueError unless every loop here can trust these arrays."""
        cdef i64 term, size = self.gaps.shape[0], large = 0
        if (
            self.starts.shape[0] != terms + 1 or self.df.shape[0] != terms
            or self.starts[0] != 0 or self.starts[terms] != size or self.counts.shape[0] != size
            or self.weights.shape[0] not in (0, size)
            or self.large.shape[0] != self.large_at.shape[0]
        ):
            raise ValueError("the posting arrays differ in length")
        for term in range(terms):
            if not self.starts[term] < self.starts[term + 1] <= size or not is_sound(
                &self.gaps[self.starts[term]], &self.counts[self.starts[term]],
                self.starts[term + 1] - self.starts[term], self.df[term], documents, &large,
            ):
                raise ValueError(f"the postings of term {term} are malformed")
        large_at = self.arrays["large_at"]
        if len(large_at) != large or (large and not (
            0 <= large_at.min() <= large_at.max() < size
            and (np.diff(large_at) > 0).all() and (self.arrays["counts"][large_at] == LARGE).all()
        )):
            raise ValueError("the table of large counts does not match the postings")
        for values, least in ((self.arrays["large"], LARGE), (self.arrays["weights"], 0)):
            if len(values) and not (values.min() >= least and isfinite(values.max())):
                raise ValueError("a count or weight is out of range")


cdef bint is_sound(
    const u16* gaps, const u8* counts, i64 size, i64 df, i64 documents, i64* large
) noexcept nogil:
    """Also adds the list's large counts to `large`."""
    cdef i64 at, first = 1, last = step(gaps[0], counts[0]), skips = counts[0] == SKIP
    cdef u32 moved, skipped
    cdef u16 is_skip, block_skips, block_large, repeats = 0
    large[0] += counts[0] == LARGE
    while first < size:
        # Within a block these narrow sums cannot overflow, and the compiler vectorises them.
        moved = skipped = block_skips = block_large = 0
        for at in range(first, min(first + CHECK_BLOCK, size)):
            is_skip = counts[at] == SKIP
            moved += gaps[at]
            skipped += <u16> (gaps[at] * is_skip)
            block_skips += is_skip
            block_large += counts[at] == LARGE
            # Only a skip, which always moves, may be followed by a gap of 0.
            repeats |= (gaps[at] == 0) & (is_skip | (counts[at - 1] != SKIP))
        last += moved + <i64> skipped * 0xFFFF
        if last >= documents:
            return False
        skips += block_skips
        large[0] += block_large
        first += CHECK_BLOCK
    return not repeats and last < documents and size - skips == df > 0
