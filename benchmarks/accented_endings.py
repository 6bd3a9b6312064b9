"""Choose the endings in termspace/analysis/accented_endings.py, and measure what they mend.

    python benchmarks/accented_endings.py FOLDER

FOLDER is a copy of github.com/snowballstem/snowball-data. The endings are chosen on the word
families of one half of each vocabulary. The figures are for the other half: of the pairs of words
that share a stem, the share that still do with accents folded, without the endings and with them.
"""

import sys
import zlib
from collections import Counter, defaultdict
from math import comb
from pathlib import Path

import Stemmer

from termspace.analysis.characters import fold, strip_accents
from termspace.analysis.endings import minding_endings
from termspace.analysis.rules import REVISION, rules_for

LONGEST_ENDING = 8
LEAST_GAIN = 0.0004  # the share of the words that an ending must mend, less those that it spoils


def choose_endings(words, stem, rules):
    """Shortest first, so that a longer ending can be an exception to a shorter one."""
    bare = {word: strip_accents(word, rules) for word in words}
    wanted = {word: strip_accents(stem(word), rules) for word in words}
    chosen, least_gain = [], max(LEAST_GAIN * len(words), 3)
    for size in range(1, LONGEST_ENDING + 1):
        so_far = minding_endings(stem, chosen, rules)
        is_right = {word: so_far(bare[word]) == wanted[word] for word in words}
        ending_in = defaultdict(list)
        for word in words:
            ending_in[bare[word][-size:]].append(word)
        for plain, group in sorted(ending_in.items()):
            wrong = Counter(word[-size:] for word in group if not is_right[word])
            for ending, _ in wrong.most_common(1):
                trial = minding_endings(stem, [ending], rules)
                gain = sum((trial(bare[word]) == wanted[word]) - is_right[word] for word in group)
                if gain >= least_gain and strip_accents(ending, rules) == plain:
                    chosen.append(ending)
    return chosen


def pairs_kept(words, stem, endings, rules):
    stem_bare = minding_endings(stem, endings, rules)
    kept = Counter((stem(word), stem_bare(strip_accents(word, rules))) for word in words)
    families = Counter(map(stem, words))
    return sum(comb(n, 2) for n in kept.values()) / sum(comb(n, 2) for n in families.values())


def main(folder):
    for path in sorted(Path(folder).glob("*/voc.txt")):
        if (name := path.parent.name) not in Stemmer.algorithms():
            continue
        stem, rules = Stemmer.Stemmer(name, 0).stemWord, rules_for(REVISION, name)
        halves = [], []
        for word in (fold(word, rules) for word in path.read_text("utf-8").split()):
            halves[zlib.crc32(stem(word).encode()) % 2].append(word)
        if endings := choose_endings(halves[0], stem, rules):
            before, after = (pairs_kept(halves[1], stem, each, rules) for each in ([], endings))
            print(f"{name}\t{before:.3f}\t{after:.3f}\t{' '.join(endings)}")


if __name__ == "__main__":
    main(sys.argv[1])
