"""Limits on what a small file can inflate. Each lies far above what ordinary files hold."""

RECORD_BYTES = 256_000_000  # a line, a cell of a CSV file, a TREC document or a page
NESTING = 100  # levels of JSON, or of folders
COLUMNS = 16_384  # as many as a spreadsheet has
NESTED_NAME = 1_000  # characters of `outer.inner`, which every key inside it repeats

# A compressed file, a workbook or a Parquet file may unpack to this much, and that many times
# its own size. Prose packs to a third, and repetitive logs to about a thirtieth.
UNPACKED_BYTES = 128_000_000
UNPACKED_RATIO = 100

# Reading a PDF or a Word file may take this much memory, and the ratio above times its size; and
# this much of a processor's time, and a second more for each so many bytes.
PAPER_MEMORY = 400_000_000
PAPER_SECONDS = 10
PAPER_BYTES_A_SECOND = 50_000

# A sheet is held as a rectangle from A1 to its furthest value. A workbook's rectangles may cover
# this many cells, and that many more for each cell with a value.
SHEET_CELLS = 4_000_000
SHEET_RATIO = 20


class PastLimit(Exception):
    """The cause alone: `open_bytes` turns it into a `ReadError` that names the file."""


def check_record(size: int, what: str) -> None:
    if size > RECORD_BYTES:
        raise PastLimit(f"{what} is longer than the limit of {RECORD_BYTES // 10**6} MB")


def check_unpacked(unpacked: int, packed: int, advice: str) -> None:
    if unpacked > UNPACKED_BYTES + UNPACKED_RATIO * packed:
        raise PastLimit(
            f"unpacks to more than the limit, {UNPACKED_BYTES // 10**6} MB and {UNPACKED_RATIO} "
            f"times its own size; {advice}"
        )


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise PastLimit(f"has more columns or keys than the limit of {COLUMNS:,}")
