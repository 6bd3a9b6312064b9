"""Parquet, read by pyarrow."""

from collections.abc import Iterator, Mapping
from typing import Any

from termspace._extras import needs_extra
from termspace.readers.source import Place, Reading, open_seekable
from termspace.readers.table import Table

_BATCH_ROWS = 4096


class _Columns(Mapping[str, list[Any]]):
    """Makes Python objects only of the columns in use: one of embeddings costs none."""

    def __init__(self, path: str, table: Any) -> None:
        self._path = path
        self._table = table

    def __getitem__(self, name: str) -> list[Any]:
        try:
            return list(self._table.column(name).to_pylist())
        except (ValueError, OverflowError) as error:
            raise Place(self._path).error(f"column {name!r} is unreadable ({error})") from error

    def __iter__(self) -> Iterator[str]:
        yield from self._table.column_names

    def __len__(self) -> int:
        return int(self._table.num_columns)


def read(path: str, reading: Reading) -> Iterator[Table]:
    with needs_extra("parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq
    with open_seekable(path) as stream:
        start = 1
        try:
            for batch in pq.ParquetFile(stream).iter_batches(_BATCH_ROWS):
                table = pa.Table.from_batches([batch])
                while reading.nested and any(map(pa.types.is_struct, table.schema.types)):
                    table = table.flatten()
                numbers = range(start, start + len(table))
                start += len(table)
                yield Table(path, numbers, _Columns(path, table), "row", typed=True)
        except pa.ArrowException as error:
            raise Place(path).error(f"not a readable Parquet file ({error})") from error
