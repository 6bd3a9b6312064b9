"""One metadata field of one segment, as narrow codes into a sorted dictionary."""

from collections.abc import Sequence
from dataclasses import field, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from termspace._base.arrays import Array, Arrays, Bools, Bytes, Ints, Numbers
from termspace._base.lazy import lazy
from termspace._base.light_dataclass import light_dataclass
from termspace.columns.dictionary import Dictionary, Scalars, StringDictionary, dictionary_type
from termspace.columns.values import LIST, STRING, decode_item, encode_item
from termspace.storage.array_checks import take

_DENSE_SHARE = 16  # a field in 1 document of this many gets a code for every document
_BITMAP_SHARE = 64  # a list item in 1 document of this many gets a bitmap when first asked for
_RARE_SHARE = 256  # under 1 document in this many, setting flags beats a pass over the codes
_CHUNK = 1 << 17  # codes compared at a time, so that the temporary array stays in cache
_MOST_COMPARISONS = 16  # beyond this many ranges, a look-up table is faster


@light_dataclass
class Column:
    """Code c stands for the dictionary's value at c - 1.

    A dense column has a code for each document, 0 for missing, and `documents` is None. Otherwise
    `documents` gives the owner of each code, in order; a list has a code for each item, or the
    one code 0 if it is empty.
    """

    kind: str
    size: int
    dictionary: Dictionary
    codes: Array
    documents: Numbers | None
    _bitmaps: dict[int, Bytes] = field(default_factory=dict, init=False)

    @classmethod
    def build(cls, kind: str, size: int, documents: Array, values: list[Any]) -> Self:
        """From the plain values of the given documents."""
        if kind != LIST:
            built = (
                StringDictionary.build(values) if kind == STRING else Scalars.build(kind, values)
            )
            return cls._of(kind, size, built[0], built[1] + 1, documents)
        dictionary, positions = StringDictionary.build(
            list(map(encode_item, chain.from_iterable(values)))
        )
        lengths = np.fromiter(map(len, values), np.int64, len(values))
        slots = np.maximum(lengths, 1)
        codes = np.zeros(slots.sum(), np.int64)
        codes[np.repeat(lengths > 0, slots)] = positions + 1
        return cls._of(kind, size, dictionary, codes, np.repeat(documents, slots))

    @classmethod
    def merge(cls, size: int, parts: Sequence[tuple["Column", Array, Array]]) -> Self:
        """From columns of one kind, each with the documents (renumbered) and codes to keep."""
        kind = parts[0][0].kind
        used: list[tuple[Any, Ints]] = [
            (column.dictionary, np.flatnonzero(np.bincount(codes)[1:]))
            for column, _, codes in parts
        ]
        dictionary, positions = dictionary_type(kind).merge(kind, used)
        recoded, start = [], 0
        for (old, kept), (_, _, codes) in zip(used, parts, strict=True):
            new_code = np.zeros(len(old) + 1, np.uint32)
            new_code[kept + 1] = positions[start : start + len(kept)] + 1
            recoded.append(new_code[codes])
            start += len(kept)
        documents = np.concatenate([documents for _, documents, _ in parts])
        return cls._of(kind, size, dictionary, np.concatenate(recoded), documents)

    @classmethod
    def _of(cls, kind: str, size: int, values: Dictionary, codes: Array, documents: Array) -> Self:
        narrow = np.min_scalar_type(len(values))
        if kind == LIST or len(codes) * _DENSE_SHARE < size:
            return cls(kind, size, values, codes.astype(narrow), documents.astype(np.uint32))
        dense = np.zeros(size, narrow)
        dense[documents] = codes
        return cls(kind, size, values, dense, None)

    @classmethod
    def from_arrays(cls, kind: str, size: int, arrays: Arrays, prefix: str) -> Self:
        dictionary = dictionary_type(kind).from_arrays(kind, arrays, prefix)
        codes, documents = take(arrays, prefix + "codes", "u1", "u2", "u4"), None
        if kind == LIST or prefix + "documents" in arrays:
            documents = take(arrays, prefix + "documents", "u4")
            if len(documents) and (documents[-1] >= size or (documents[1:] < documents[:-1]).any()):
                raise ValueError(f"array '{prefix}documents' is out of order or out of range")
        if len(codes) != (size if documents is None else len(documents)):
            raise ValueError(f"array '{prefix}codes' has the wrong length")
        if codes.max(initial=0) != len(dictionary):
            raise ValueError(f"array '{prefix}codes' does not fit its dictionary")
        return cls(kind, size, dictionary, codes, documents)

    def arrays(self) -> dict[str, Array]:
        sparse = {} if self.documents is None else {"documents": self.documents}
        return {"codes": self.codes, **sparse, **self.dictionary.arrays()}

    def entries(self) -> tuple[Array, Array]:
        """The documents that have the field, and their codes."""
        if self.documents is not None:
            return self.documents, self.codes
        documents = np.flatnonzero(self.codes)
        return documents, self.codes[documents]

    def value(self, number: int) -> Any:
        """The document's value, or None."""
        start, stop = number, number + 1
        if self.documents is not None:
            start, stop = self.documents.searchsorted(np.array([start, stop], np.uint32))
        if start == stop:
            return None
        found = [
            self.dictionary.value(code - 1) for code in self.codes[start:stop].tolist() if code
        ]
        return list(map(decode_item, found)) if self.kind == LIST else next(iter(found), None)

    def values_at(self, positions: Ints) -> list[Any]:
        """Some of the dictionary's values, or for a list, items."""
        found: list[Any] = self.dictionary.take(positions).array().tolist()
        return list(map(decode_item, found)) if self.kind == LIST else found

    @lazy
    def starts(self) -> Ints:
        """Where each document's codes start among the `entries`, and where the last one's end."""
        return np.append(0, np.cumsum(np.bincount(self.entries()[0], minlength=self.size)))

    @lazy
    def _dense(self) -> Array:
        if self.documents is None:
            return self.codes
        codes = np.zeros(self.size, self.codes.dtype)
        codes[self.documents] = self.codes
        return codes

    @lazy
    def ranks(self) -> Array:
        """A code for each document, the same for equal values. Not for a list."""
        return self.dictionary.equated(self._dense)

    @lazy
    def without_repeats(self) -> "Column":
        """With each list's items once, in order."""
        documents, codes = self.entries()
        pairs = np.sort(documents.astype(np.int64) << 32 | codes)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        owners = (pairs >> 32).astype(np.uint32)
        return Column(self.kind, self.size, self.dictionary, pairs.astype(codes.dtype), owners)

    def take(self, numbers: Array) -> "Column":
        """The column of these documents, in this order. It is dense, unless it is a list."""
        if self.kind != LIST:
            return Column(self.kind, len(numbers), self.dictionary, self._dense[numbers], None)
        firsts = self.starts[numbers]
        sizes = self.starts[1:][numbers] - firsts
        owners = np.repeat(np.arange(len(numbers), dtype=np.uint32), sizes)
        entries = np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners]
        return Column(LIST, len(numbers), self.dictionary, self.codes[entries], owners)

    def compacted(self) -> "Column":
        """Without the values that no document has."""
        if len(self.codes) * _DENSE_SHARE < len(self.dictionary):
            used, codes = np.unique(np.append(self.codes, 0), return_inverse=True)
            return replace(self, dictionary=self.dictionary.take(used[1:] - 1), codes=codes[:-1])
        is_used = np.zeros(len(self.dictionary) + 1, bool)
        is_used[self.codes] = is_used[0] = True
        if is_used.all():
            return self
        dictionary = self.dictionary.take(np.flatnonzero(is_used[1:]))
        return replace(self, dictionary=dictionary, codes=(np.cumsum(is_used) - 1)[self.codes])

    def exists(self) -> Bools:
        """Which documents have the field, as a new array."""
        return np.unpackbits(self._present, count=self.size).view(bool)

    @lazy
    def _present(self) -> Bytes:
        return np.packbits(self._mask_of(self.entries()[0]))

    def having(self, ranges: Sequence[range]) -> Bools:
        """Which documents have a code in one of the ranges, as a new array."""
        if not ranges:
            return np.zeros(self.size, bool)
        if self.kind == LIST:
            return self._holding(list(chain.from_iterable(ranges)))
        if self.codes.dtype == np.uint16 and len(ranges) == 1:
            # One of many values, such as a tenant, is quicker looked up than compared.
            documents, ends = self._inverted
            holders = documents[ends[ranges[0].start - 1] : ends[ranges[0].stop - 1]]
            if len(holders) * _RARE_SHARE < self.size:
                return self._mask_of(holders)
        if len(ranges) > _MOST_COMPARISONS:
            table = np.zeros(len(self.dictionary) + 1, bool)
            for span in ranges:
                table[span.start : span.stop] = True
            return self.having_flagged(table)
        matches = self._within(ranges[0])
        for span in ranges[1:]:
            matches |= self._within(span)
        return self._owners(matches)

    def having_flagged(self, table: Bools) -> Bools:
        """Which documents have a code c for which `table[c]` is set, as a new array."""
        return self._owners(table[self.codes])

    def _owners(self, matches: Bools) -> Bools:
        return matches if self.documents is None else self._mask_of(self.documents[matches])

    def _within(self, span: range) -> Bools:
        if len(span) == 1:
            return np.equal(self.codes, span.start)
        if span.stop > len(self.dictionary):
            return np.greater_equal(self.codes, span.start)
        matches = np.empty(len(self.codes), bool)
        for start in range(0, len(matches), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            # Codes under the range wrap around to above it.
            np.less(self.codes[chunk] - span.start, len(span), out=matches[chunk])
        return matches

    def _mask_of(self, documents: Numbers) -> Bools:
        mask = np.zeros(self.size, bool)
        mask[documents] = True
        return mask

    @lazy
    def _inverted(self) -> tuple[Numbers, Ints]:
        """The documents in order of code, and where each code's documents end."""
        documents, codes = self.entries()
        order = np.argsort(codes, kind="stable")
        return documents.astype(np.uint32, copy=False)[order], np.cumsum(np.bincount(codes))

    def _holding(self, codes: list[int]) -> Bools:
        documents, ends = self._inverted
        common, rare = np.zeros((self.size + 7) // 8, np.uint8), []
        for code in codes:
            holders = documents[ends[code - 1] : ends[code]]
            if len(holders) * _BITMAP_SHARE < self.size:
                rare.append(holders)
                continue
            if code not in self._bitmaps:
                self._bitmaps[code] = np.packbits(self._mask_of(holders))
            common |= self._bitmaps[code]
        mask = np.unpackbits(common, count=self.size).view(bool)
        for holders in rare:
            mask[holders] = True
        return mask
