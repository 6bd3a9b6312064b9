"""The documents of one segment as they were given, in small Zstandard blocks."""

import json
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np

from termspace._base.arrays import Array, Bools, Bytes, Ints
from termspace._base.light_dataclass import light_dataclass
from termspace.errors import CorruptIndexError
from termspace.segments._texts import SEPARATOR, blocks, documents_in
from termspace.segments.fields import Field, plain_field
from termspace.storage._pieces import Pieces
from termspace.storage.array_checks import take, take_offsets
from termspace.storage.bundle import Verifying

Document: TypeAlias = str | list[str] | dict[str, Field]

# Reading a document decodes its whole block: larger blocks compress better, but read slower.
_BLOCK_BYTES = 16_384
_BLOCK_DOCUMENTS = 256
_LEVEL = 1
_TRUSTED_BYTES = 1 << 20  # the most that is allocated on a block's own word

_JSON_MARK = b"\xfe"  # never in UTF-8

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_thread = threading.local()  # a decompressor serves one thread at a time


@light_dataclass
class StoredTexts:
    """Block b is `data[offsets[b]:offsets[b + 1]]`.

    It decodes to `lengths[b]` bytes, which hold the documents from `firsts[b]` to `firsts[b + 1]`.
    """

    data: Bytes
    offsets: Ints
    firsts: Ints
    lengths: Ints
    pieces: Pieces | None = None  # of the file that `data` lies in

    @classmethod
    def build(cls, documents: Iterable[Document]) -> Self:
        packer = _Packer()
        packer.pack(documents, _encode)
        return cls(*packer.finish())

    @classmethod
    def concatenate(cls, parts: Sequence[tuple["StoredTexts", Bools | None]]) -> Self:
        """The kept documents of all the parts, in order."""
        packer = _Packer()
        for part, keep in parts:
            firsts = part.firsts.tolist()
            for block, length in enumerate(part.lengths.tolist()):
                count = firsts[block + 1] - firsts[block]
                kept = [True] * count if keep is None else keep[firsts[block] :][:count].tolist()
                if all(kept) and (2 * length >= _BLOCK_BYTES or 2 * count >= _BLOCK_DOCUMENTS):
                    packer.flush()
                    packer.append(part._frame(block), count, length)
                elif any(kept):
                    packer.add(list(compress(part._records(block), kept)))
        return cls(*packer.finish())

    @classmethod
    def from_arrays(cls, arrays: Verifying, size: int) -> Self:
        """The inverse of `arrays`. Raises ValueError if they do not hold `size` documents."""
        data, lengths = take(arrays.raw, "data", "u1"), take(arrays, "lengths", "i8")
        offsets = take_offsets(arrays, "offsets", len(data))
        firsts = take_offsets(arrays, "firsts", size)
        if not len(offsets) == len(firsts) == len(lengths) + 1 or (lengths < 0).any():
            raise ValueError("the arrays of stored text disagree about its blocks")
        return cls(data, offsets, firsts, lengths, arrays.pieces)

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("data", "offsets", "firsts", "lengths")}

    def __len__(self) -> int:
        return int(self.firsts[-1])

    def __getitem__(self, number: int) -> Document:
        if not 0 <= number < len(self):
            raise IndexError(f"no document {number} among {len(self)}")
        block = int(self.firsts.searchsorted(int(number), "right")) - 1
        record = self._records(block)[int(number) - self.firsts.item(block)]
        try:
            return _decode(record)
        except (ValueError, RecursionError) as error:
            raise CorruptIndexError(f"stored document {number} is damaged: {error}") from error

    def take(self, numbers: Array) -> list[Document]:
        """The documents with these distinct, ascending numbers. Each block is decoded once."""
        ends = numbers.searchsorted(self.firsts.astype(numbers.dtype))
        documents: list[Document] = []
        for block in np.flatnonzero(np.diff(ends)).tolist():
            first, last = ends.item(block), ends.item(block + 1)
            held = self._split(block, lambda text: documents_in(text, _JSON_MARK[0], _decode))
            if last - first < len(held):
                held = [held[at] for at in (numbers[first:last] - self.firsts.item(block)).tolist()]
            documents += held
        return documents

    def _frame(self, block: int) -> memoryview:
        frame = self.data[self.offsets.item(block) : self.offsets.item(block + 1)]
        if self.pieces is not None:
            self.pieces.verify(frame)
        return frame.data

    def _records(self, block: int) -> list[bytes]:
        return self._split(block, lambda text: text.split(SEPARATOR))

    def _split(self, block: int, split: Callable[[bytes], list[Any]]) -> list[Any]:
        count = self.firsts.item(block + 1) - self.firsts.item(block)
        try:
            records = split(decompress(self._frame(block), self.lengths.item(block)))
            if len(records) != count:
                raise ValueError(f"it holds {len(records)} documents, not {count}")
        except (ValueError, RecursionError) as error:
            raise CorruptIndexError(f"block {block} of stored text is damaged: {error}") from error
        return records


def _encode(document: Document) -> bytes:
    if isinstance(document, Mapping):
        document = {name: plain_field(value) for name, value in document.items()}
    return _JSON_MARK + _to_json(document).encode("utf-8", "surrogatepass")


def _decode(record: bytes) -> Document:
    text = record.removeprefix(_JSON_MARK).decode("utf-8", "surrogatepass")
    return json.loads(text) if record.startswith(_JSON_MARK) else text


def decompress(frame: memoryview, length: int) -> bytes:
    """Raises ValueError unless the frame holds `length` bytes."""
    from zstandard import ZstdError

    try:
        return _decompress(frame, length)
    except ZstdError as error:
        raise ValueError(str(error)) from None


def _decompress(frame: memoryview, length: int) -> bytes:
    import zstandard

    if not hasattr(_thread, "decompressor"):
        _thread.decompressor = zstandard.ZstdDecompressor(max_window_size=8 * _TRUSTED_BYTES)
    decompressor: zstandard.ZstdDecompressor = _thread.decompressor
    if zstandard.frame_content_size(frame) != length:
        raise ValueError("its length is not the recorded one")
    if length <= _TRUSTED_BYTES:
        return decompressor.decompress(frame)
    with decompressor.stream_reader(frame) as reader:  # memory grows only as text really appears
        text = b"".join(iter(lambda: reader.read(_TRUSTED_BYTES), b""))
    if len(text) != length:
        raise ValueError("it is cut short")
    return text


class _Packer:
    """Gathers encoded documents into blocks. A long document gets a block of its own."""

    def __init__(self) -> None:
        from zstandard import ZstdCompressor

        self._compressor = ZstdCompressor(level=_LEVEL, write_checksum=True)
        self._data = bytearray()
        self._offsets, self._firsts = [0], [0]
        self._lengths: list[int] = []
        self._pending: list[bytes] = []
        self._pending_bytes = 0

    def pack(self, documents: Iterable[Any], encode: Callable[[Any], bytes]) -> None:
        for text, count in blocks(documents, encode, _BLOCK_BYTES, _BLOCK_DOCUMENTS):
            self.append(self._compressor.compress(text), count, len(text))

    def add(self, records: list[bytes]) -> None:
        """Hold these back, to share blocks with the next."""
        self._pending += records
        self._pending_bytes += sum(map(len, records)) + len(records)
        if self._pending_bytes > 64 * _BLOCK_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            self.pack(self._pending, bytes)
            self._pending, self._pending_bytes = [], 0

    def append(self, frame: bytes | memoryview, count: int, length: int) -> None:
        self._data += frame
        self._offsets.append(len(self._data))
        self._firsts.append(self._firsts[-1] + count)
        self._lengths.append(length)

    def finish(self) -> tuple[Bytes, Ints, Ints, Ints]:
        self.flush()
        return (
            np.frombuffer(self._data, np.uint8),
            np.array(self._offsets, np.int64),
            np.array(self._firsts, np.int64),
            np.array(self._lengths, np.int64),
        )
