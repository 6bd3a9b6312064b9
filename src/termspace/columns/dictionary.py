"""A field's distinct values in sorted order, so that a range of values is a range of positions."""

import struct
from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from typing import Any, Self, TypeAlias

import numpy as np

from termspace._base import _strings
from termspace._base.arrays import Array, Arrays, Bytes, Ints
from termspace._base.lazy import lazy
from termspace._base.light_dataclass import light_dataclass
from termspace.columns import values
from termspace.storage.array_checks import take, take_offsets


@light_dataclass
class StringDictionary:
    """Strings in order of code points, as UTF-8."""

    text: Bytes
    offsets: Ints

    @classmethod
    def build(cls, strings: Sequence[str]) -> tuple[Self, Ints]:
        """The dictionary, and the position in it of each of the strings."""
        distinct = sorted(dict.fromkeys(strings))
        encoded = [string.encode("utf-8", "surrogatepass") for string in distinct]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        position = dict(zip(distinct, range(len(distinct)), strict=True))
        positions = np.fromiter(map(position.__getitem__, strings), np.int64, len(strings))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets), positions

    @classmethod
    def merge(cls, kind: str, parts: Sequence[tuple[Self, Ints]]) -> tuple[Self, Ints]:
        """As `build`, for the values at the given positions of other dictionaries."""
        each = (part.take(used).array().tolist() for part, used in parts)
        return cls.build(list(chain.from_iterable(each)))

    @classmethod
    def from_arrays(cls, kind: str, arrays: Arrays, prefix: str) -> Self:
        text = take(arrays, prefix + "text", "u1")
        offsets = take_offsets(arrays, prefix + "offsets", len(text))
        _strings.Strings(text, offsets).check(ascending=True)
        return cls(text, offsets)

    def arrays(self) -> dict[str, Array]:
        return {"text": self.text, "offsets": self.offsets}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def value(self, position: int) -> str:
        start, stop = self.offsets.item(position), self.offsets.item(position + 1)
        return self.text[start:stop].tobytes().decode("utf-8", "surrogatepass")

    sort_key = value

    def take(self, positions: Ints) -> "StringDictionary":
        taken = _strings.Strings(self.text, self.offsets).take(positions)
        return StringDictionary(taken.data, taken.offsets)

    def array(self) -> Array:
        return np.fromiter(_strings.Strings(self.text, self.offsets).tolist(), object, len(self))

    def equated(self, codes: Array) -> Array:
        """No two strings are equal: see `Scalars.equated`."""
        return codes

    @lazy
    def digit_led(self) -> range:
        """The positions of the strings that start with a digit."""
        every = range(len(self))
        return range(*(bisect_left(every, edge, key=self.value) for edge in ("0", ":")))

    @lazy
    def moments(self) -> tuple[Ints, Ints]:
        """The keys of the strings that are ISO dates or times, ascending; and their positions."""
        read = ((values.iso_moment(self.value(at)), at) for at in self.digit_led)
        pairs = ((values.encode_moment(moment)[0], at) for moment, at in read if moment)
        keys, positions = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T
        order = np.argsort(keys)
        return keys[order], positions[order]


@light_dataclass
class Scalars:
    """Numbers, booleans or dates. Equal values of different forms, as 1 and 1.0, are neighbours."""

    kind: str
    keys: Ints
    tags: Array

    @classmethod
    def build(cls, kind: str, scalars: Sequence[Any]) -> tuple[Self, Ints]:
        """The dictionary, and the position in it of each of the scalars."""
        if kind == values.DATE:
            flat = chain.from_iterable(map(values.encode_moment, scalars))
            keys, tags = np.fromiter(flat, np.int64, 2 * len(scalars)).reshape(-1, 2).T
            return cls._of(kind, keys, tags)
        is_float = np.array([type(scalar) is float for scalar in scalars], bool)
        objects, keys = np.array(scalars, object), np.empty(len(scalars), np.int64)
        keys[~is_float] = objects[~is_float].astype(np.int64)
        keys[is_float] = values.flip_negatives(objects[is_float].astype(float).view(np.int64))
        return cls._of(kind, keys, np.where(is_float, values.FLOAT, values.INTEGER))

    @classmethod
    def merge(cls, kind: str, parts: Sequence[tuple[Self, Ints]]) -> tuple[Self, Ints]:
        """As `build`, for the values at the given positions of other dictionaries."""
        keys = np.concatenate([part.keys[used] for part, used in parts])
        return cls._of(kind, keys, np.concatenate([part.tags[used] for part, used in parts]))

    @classmethod
    def _of(cls, kind: str, keys: Ints, tags: Array) -> tuple[Self, Ints]:
        if (tags == tags[0]).all():
            order = np.argsort(keys)
        elif kind == values.NUMBER:
            order = np.lexsort((tags, *_exact_number_order(keys, tags)))
        else:
            order = np.lexsort((tags, keys))
        keys, tags = keys[order], tags[order]
        is_new = np.append(True, (keys[1:] != keys[:-1]) | (tags[1:] != tags[:-1]))
        positions = np.empty(len(keys), np.int64)
        positions[order] = np.cumsum(is_new) - 1
        return cls(kind, keys[is_new], tags[is_new].astype(np.int32)), positions

    @classmethod
    def from_arrays(cls, kind: str, arrays: Arrays, prefix: str) -> Self:
        keys, tags = take(arrays, prefix + "keys", "i8"), take(arrays, prefix + "tags", "i4")
        if len(keys) != len(tags):
            raise ValueError(f"arrays '{prefix}keys' and '{prefix}tags' differ in length")
        if kind == values.DATE and not values.are_moments(keys, tags):
            raise ValueError(f"arrays '{prefix}keys' and '{prefix}tags' do not hold dates")
        return cls(kind, keys, tags)

    def arrays(self) -> dict[str, Array]:
        return {"keys": self.keys, "tags": self.tags}

    def __len__(self) -> int:
        return len(self.keys)

    def sort_key(self, position: int) -> Any:
        """The value as a Python number, since Python compares ints with floats exactly."""
        key = self.keys.item(position)
        if self.kind == values.NUMBER and self.tags.item(position) == values.FLOAT:
            return struct.unpack("d", struct.pack("q", values.flip_negatives(key)))[0]
        return key

    def value(self, position: int) -> Any:
        key = self.sort_key(position)
        if self.kind == values.DATE:
            return values.decode_moment(key, self.tags.item(position))
        return bool(key) if self.kind == values.BOOLEAN else key

    def take(self, positions: Ints) -> "Scalars":
        return Scalars(self.kind, self.keys[positions], self.tags[positions])

    def array(self) -> Array:
        """The values in NumPy's own type for them, or as objects if it has none."""
        form = (
            self.tags.item(0)
            if len(self) and not np.count_nonzero(self.tags - self.tags[0])
            else None
        )
        if self.kind == values.BOOLEAN:
            return self.keys.astype(bool)
        if self.kind == values.NUMBER and form is not None:
            is_float = form == values.FLOAT
            return values.flip_negatives(self.keys).view(np.float64) if is_float else self.keys
        if self.kind == values.NUMBER:
            numbers, floats = self.keys.astype(object), self.tags == values.FLOAT
            numbers[floats] = values.flip_negatives(self.keys[floats]).view(np.float64)
            return numbers
        if self.kind == values.DATE and form in (values.DAY, values.NAIVE):
            return self.keys.view("M8[us]").astype("M8[D]" if form == values.DAY else "M8[us]")
        return np.fromiter(map(self.value, range(len(self))), object, len(self))

    def equated(self, codes: Array) -> Array:
        """With one code for equal values of different forms. A code is a position plus 1."""
        return codes if self._first_equal is None else self._first_equal[codes].astype(codes.dtype)

    @lazy
    def _first_equal(self) -> Array | None:
        is_number = self.kind == values.NUMBER
        keys = _exact_number_order(self.keys, self.tags) if is_number else (self.keys,)
        repeats = np.logical_and.reduce([each[1:] == each[:-1] for each in keys])
        if not repeats.any():
            return None
        codes = np.arange(len(self) + 1)
        codes[2:][repeats] = 0
        return np.maximum.accumulate(codes)


def _exact_number_order(keys: Ints, tags: Array) -> tuple[Array, Array]:
    """Minor and major sort keys: the nearest float, and before it what an integer lost to that."""
    is_float = tags == values.FLOAT
    nearest = keys.astype(np.float64)
    low_bits = keys & 2047  # without them an int64 is exact as a float
    lost = (keys - low_bits).astype(np.float64) - nearest + low_bits
    nearest[is_float] = values.flip_negatives(keys[is_float]).view(np.float64)
    lost[is_float] = 0
    return lost, nearest


Dictionary: TypeAlias = StringDictionary | Scalars


def dictionary_type(kind: str) -> type[Dictionary]:
    return StringDictionary if kind in (values.STRING, values.LIST) else Scalars
