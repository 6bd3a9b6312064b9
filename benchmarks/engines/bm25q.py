"""bm25q, a fork of bm25s, in its exact mode. Its quantised modes are approximate."""

import bm25q

from benchmarks.engines import bm25s


class Adapter(bm25s.Adapter):
    label = distribution = "bm25q"
    library = bm25q
