"""The line that a hit's location names."""

import termspace as ts
from termspace.cli import locations


def test_a_whole_identifier_outweighs_its_parts():
    text = "ctx.run(x)\nloop = get()\nloop.run_in_executor(f)"
    facts = {"root": "/", "path": "a.py", "stamp": "1"}
    index = ts.Index([text], metadata=[facts], analyzer=ts.Analyzer(tokenizer="code"), store=True)
    for query in ("run_in_executor", "loop.run_in_executor("):
        hit = index.search(query)[0]
        assert locations.of(hit, hit.snippet(), {}).endswith("a.py:3")
