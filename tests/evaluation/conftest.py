import json
import random

import pytest

import termspace as ts
from termspace.evaluation import Dataset


@pytest.fixture(scope="session")
def texts():
    """Documents of very different lengths, some of which harp on a word."""
    rng, words = random.Random(0), [f"w{rank}" for rank in range(1, 301)]
    weights = [1 / rank for rank in range(1, 301)]
    drawn = [rng.choices(words, weights, k=int(4 * 100 ** rng.random())) for _ in range(200)]
    return {f"d{number}": " ".join(each) for number, each in enumerate(drawn)}


@pytest.fixture
def dataset(texts):
    """Each query is drawn from its one highly relevant document; other grades are at random."""
    rng, queries, judgments = random.Random(1), {}, {}
    for number, id in enumerate(rng.sample(sorted(texts), 30)):
        queries[f"q{number}"] = " ".join(rng.sample(texts[id].split(), 3))
        others = {other: rng.randrange(2) for other in rng.sample(sorted(texts), 4)}
        judgments[f"q{number}"] = others | {id: 2}
    return Dataset(ts.Index(texts.values(), ids=list(texts)), queries, judgments)


@pytest.fixture
def beir_folder(texts, dataset, tmp_path):
    folder = tmp_path / "beir"
    (folder / "qrels").mkdir(parents=True)
    for name, records in (("corpus", texts), ("queries", dataset.queries)):
        lines = (json.dumps({"_id": id, "text": text}) + "\n" for id, text in records.items())
        (folder / f"{name}.jsonl").write_text("".join(lines))
    rows = [
        f"{q}\t{d}\t{g}\n" for q, grades in dataset.judgments.items() for d, g in grades.items()
    ]
    (folder / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(rows))
    return folder
