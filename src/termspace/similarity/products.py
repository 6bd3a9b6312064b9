"""Many texts joined to a small index, as one sparse product.

There a search spends its time in finding and opening each text's terms. This does so once for all.
"""

from typing import NamedTuple

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Floats, Ints, Numbers
from termspace.analysis import Analyzer
from termspace.segments.forward import Rows

MOST_DOCUMENTS = 1 << 15
DOCUMENTS_PER_TEXT = 32  # with fewer texts than this allows, weighing every posting does not pay


class Counted(NamedTuple):
    """Text t has the entries starts[t]:starts[t + 1], in the order in which a search sums them."""

    starts: Ints
    terms: Ints  # the index's numbers
    tf: Floats
    df: Floats

    def known(self, weights: Floats) -> Rows:
        """The entries that some document holds, with their weights."""
        kept = np.flatnonzero(self.df)
        terms = self.terms[kept].astype(np.uint32)
        return Rows(kept.searchsorted(self.starts), terms, weights[kept])


class Read(NamedTuple):
    """Some texts' tokens, which number the `names`."""

    names: Strings
    tokens: Numbers
    ends: Ints

    @staticmethod
    def of(texts: list[str], analyzer: Analyzer) -> "Read":
        reader = analyzer.reader()
        tokens, ends, _ = reader.read(texts)
        return Read(Strings(*reader.vocabulary()), tokens, ends)

    def counted(self, terms: Strings, frequencies: Ints) -> Counted:
        """Given the index's terms and their df."""
        ascending = sort_strings(self.names)[0].astype(np.int64)
        places = terms.find(self.names.take(ascending))
        df = np.append(frequencies, 0)[places]
        order = np.argsort(df, kind="stable")
        ranks = np.empty(len(order), np.int64)
        ranks[ascending[order]] = np.arange(len(order))
        owners = np.arange(len(self.ends) + 1) << 32
        keys = np.repeat(owners[:-1], np.diff(self.ends, prepend=0)) | ranks[self.tokens]
        keys.sort()
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        keys, tf = keys[firsts], np.diff(firsts, append=len(keys)).astype(np.float64)
        entries = order[keys & 0xFFFFFFFF]
        return Counted(
            keys.searchsorted(owners), places[entries], tf, df[entries].astype(np.float64)
        )
