"""The `index` and `search` commands as a script on tantivy, for the `commands` suite.

    index SOURCE FOLDER
    search FOLDER QUERY K FORMAT
    batch FOLDER FILE K FORMAT

Run it by its path with `python -P`. It imports only what each job needs, and checks nothing.
"""

import os
import sys

import tantivy

WRITER_BYTES = 4_000_000_000  # a ceiling, not an allocation
THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
QUERIES_IN_JOB = 50


def index(source: str, folder: str) -> None:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("id", fast=True)  # far quicker to fetch than a stored string
    builder.add_text_field("text", stored=True, index_option="freq")
    os.mkdir(folder)
    writer = tantivy.Index(builder.build(), folder).writer(WRITER_BYTES, THREADS)
    with open(source, encoding="utf-8") as lines:
        for line in lines:
            writer.add_json(line)  # parsed in Rust
    writer.commit()
    writer.wait_merging_threads()


def lines_of(format: str, query: int, hits: enumerate) -> list[str]:
    if format == "trec":
        return [f"{query} Q0 {id} {rank} {score:.9g} tantivy\n" for rank, (id, score) in hits]
    if format == "csv":
        return [f"{query},{rank},{id},{score:.9g}\n" for rank, (id, score) in hits]
    if format == "table":
        return [f"{query:<5}  {rank:4}  {id:<7}  {score:7.4f}\n" for rank, (id, score) in hits]
    return [
        f'{{"query": "{query}", "rank": {rank}, "id": "{id}", "score": {score:.9g}}}\n'
        for rank, (id, score) in hits
    ]


def answerer(folder: str, k: str, format: str):
    opened = tantivy.Index.open(folder)
    searcher = opened.searcher()

    def answer(queries: list[tuple[int, str]]) -> str:
        lines = []
        for number, text in queries:
            hits = searcher.search(opened.parse_query(text, ["text"]), int(k), count=False).hits
            ids = searcher.fast_field_values("id", [address for _, address in hits])
            scores = [score for score, _ in hits]
            lines += lines_of(format, number, enumerate(zip(ids, scores, strict=True), 1))
        return "".join(lines)

    return answer


def search(folder: str, query: str, k: str, format: str) -> None:
    sys.stdout.write(answerer(folder, k, format)([(1, query)]))


def batch(folder: str, file: str, k: str, format: str) -> None:
    from concurrent.futures import ThreadPoolExecutor

    with open(file, encoding="utf-8") as lines:
        queries = list(enumerate(lines, 1))
    jobs = [queries[at : at + QUERIES_IN_JOB] for at in range(0, len(queries), QUERIES_IN_JOB)]
    with ThreadPoolExecutor(THREADS) as pool:
        sys.stdout.writelines(pool.map(answerer(folder, k, format), jobs))


if __name__ == "__main__":
    {"index": index, "search": search, "batch": batch}[sys.argv[1]](*sys.argv[2:])
