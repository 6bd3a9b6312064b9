"""Parquet, read by pyarrow."""

import io
from collections.abc import Iterator, Mapping
from typing import IO, Any

from termspace._base.extras import needs_extra
from termspace.columns.values import plain
from termspace.readers import limits
from termspace.readers.source import Place, Reading, open_seekable
from termspace.readers.table import Table

_BATCH_ROWS = 4096
_BATCH_BYTES = 1 << 25
_VALUE_BYTES = 8  # a run of equal values takes no room in the file, but each takes some in memory
_ADVICE = "save it as JSON Lines if that is meant"


class _Columns(Mapping[str, list[Any]]):
    """Makes Python objects only of the columns in use: one of embeddings costs none."""

    def __init__(self, path: str, table: Any) -> None:
        self._path = path
        self._table = table

    def __getitem__(self, name: str) -> list[Any]:
        try:
            column = self._table.column(name)
            if str(column.type) in ("float", "halffloat"):  # `to_pylist` makes 4.6999998 of 4.7
                return list(map(plain, column.to_numpy()))
            return list(column.to_pylist())
        except (ValueError, OverflowError) as error:
            raise Place(self._path).error(f"column {name!r} is unreadable ({error})") from error

    def __contains__(self, name: object) -> bool:
        return name in self._table.column_names

    def __iter__(self) -> Iterator[str]:
        yield from self._table.column_names

    def __len__(self) -> int:
        return int(self._table.num_columns)


def read(path: str, reading: Reading) -> Iterator[Table]:
    with needs_extra("parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq
    with open_seekable(path) as stream:
        start = 0
        try:
            file = pq.ParquetFile(stream)
            indexes = _range_indexes(file)
            for table in _tables(file, stream):
                end = start + len(table)
                for name, values in indexes.items():
                    table = table.append_column(name, pa.array(values[start:end]))
                while reading.nested and any(map(pa.types.is_struct, table.schema.types)):
                    table = table.flatten()
                wordless = {f.name for f in table.schema if not _may_hold_words(f.type)}
                numbers, start = range(start + 1, end + 1), end
                columns = _Columns(path, table)
                yield Table(path, numbers, columns, "row", typed=True, wordless=wordless)
        except pa.ArrowException as error:
            raise Place(path).error(f"not a readable Parquet file ({error})") from error


def _may_hold_words(kind: Any) -> bool:
    return "string" in str(kind)  # alone, or anywhere inside a list or a struct


def _range_indexes(file: Any) -> dict[str, range]:
    """pandas saves an index of evenly spaced integers as a note, in place of a column."""
    schema = file.schema_arrow
    ranges = {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in (schema.pandas_metadata or {}).get("index_columns", ())
        if isinstance(index, dict) and index.get("name") not in (None, *schema.names)
    }
    # A part of a frame may carry the whole frame's note.
    return {name: ids for name, ids in ranges.items() if len(ids) == file.metadata.num_rows}


def _tables(file: Any, stream: IO[bytes]) -> Iterator[Any]:
    """The file's rows, in batches small enough to be measured before they can do harm."""
    import pyarrow as pa

    packed = stream.seek(0, io.SEEK_END)
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    declared = sum(c.total_uncompressed_size + _VALUE_BYTES * c.num_values for c in chunks)
    limits.check_unpacked(declared, packed, _ADVICE)
    unpacked = 0
    for number, group in enumerate(groups):
        row_bytes = _repeated_bytes(file, stream, number) // max(group.num_rows, 1)
        limits.check_unpacked(row_bytes, packed, _ADVICE)
        rows = min(_BATCH_ROWS, _BATCH_BYTES // (row_bytes + 1) + 1)
        for batch in file.iter_batches(rows, row_groups=[number]):
            columns = [
                column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
                for column in batch.columns
            ]
            table = pa.table(columns, names=batch.schema.names)
            unpacked += table.nbytes
            limits.check_unpacked(unpacked, packed, _ADVICE)
            yield table


def _repeated_bytes(file: Any, stream: IO[bytes], number: int) -> int:
    """The most that a row group's strings can take, as each is stored once however often used."""
    import pyarrow.parquet as pq

    group = file.metadata.row_group(number)
    chunks = [
        chunk
        for chunk in map(group.column, range(group.num_columns))
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
        if chunk.total_uncompressed_size * chunk.num_values > _BATCH_BYTES
        if not any(encoding.startswith("DELTA") for encoding in chunk.encodings)
    ]
    paths = [chunk.path_in_schema for chunk in chunks]
    coded = pq.ParquetFile(stream, metadata=file.metadata, read_dictionary=paths)
    return sum(
        chunk.num_values * _longest_entry(column)
        for chunk, path in zip(chunks, paths, strict=True)
        # The first row comes with the whole dictionary.
        for column in next(coded.iter_batches(1, row_groups=[number], columns=[path])).columns
    )


def _longest_entry(array: Any) -> int:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        return max(map(len, array.dictionary.to_pylist()), default=0)
    if pa.types.is_struct(array.type):
        return max(map(_longest_entry, array.flatten()), default=0)
    return _longest_entry(array.values) if hasattr(array, "values") else 0
