"""Text to nodes, by an index's analyzer. Text that gives no term gives None."""

from itertools import islice, product
from operator import itemgetter

cimport cython

from termspace.query._nodes cimport (
    BONUS,
    MUST,
    MUST_NOT,
    PHRASE,
    PREFIX,
    SHOULD,
    TERM,
    combined,
    leaf,
    parent,
)

from termspace.analysis import Analyzer
from termspace.segments.fields import NOT_KEPT_APART

PAIR_WEIGHT = 0.1
MOST_SPELLINGS = 64  # of one phrase, when changes of stemmer have given its words several terms
MOST_FUZZY_WORDS = 16  # in one clause, since each walks the dictionary
NO_WORDS = (
    "prefixes and typos need whole words, which this index lacks: build it with an analyzer that "
    "keeps single words, or run `termspace upgrade` if 0.1.0 saved it"
)


cdef Node term(str name, int field, i64 position, Role role):
    cdef Node node = leaf(TERM, name)
    node.field, node.position, node.role = field, position, role
    return node


cdef Node phrase_of(list terms, i64 slop, int field):
    cdef Node node = parent(PHRASE, terms)
    node.leeway, node.field = slop, field
    return node


cdef bint ascend(list placed) except -1:
    """Whether each (term, position) comes after the one before, as it does without compounds."""
    cdef i64 position, before = -1
    for _, position in placed:
        if position <= before:
            return False
        before = position
    return True


@cython.final
cdef class Wording:
    def __init__(self, settings):
        self.analyze, self.analyzer = settings.analyze, settings.analyzer
        self.place = self.analyzer.positions
        if type(self.analyze) is Analyzer:  # the same, without a call in Python
            self.analyze = self.analyzer._pipeline.terms
            self.place = self.analyzer._pipeline.positions
        self.fields, self.has_positions = list(settings.fields or ()), settings.positions
        self.has_grams = self.analyzer.ngrams != (1, 1) or bool(self.analyzer.char_ngrams)
        self.has_single_words = self.analyzer.ngrams[0] == 1 and not self.analyzer.char_ngrams
        self.needs_runs = self.analyzer.ngrams[0] > 1  # one word alone gives no term
        self.has_sections = settings.sections
        self.has_words = self.has_single_words and (self.has_sections or not self.analyzer.stemmer)

    cdef list places(self, str text, list terms):
        """The terms of each word, with its position. A word has several only as alternatives."""
        cdef list found = self.place(text)
        if not self.has_single_words:
            found.sort(key=itemgetter(1))
        elif self.has_grams or len(terms) != len(found) or not ascend(found):
            return [
                (word.terms, word.position)
                for word in self.analyzer.words(text) if word.terms and not word.is_compound
            ]
        return [((name,), position) for name, position in found]

    cdef Node text(self, str text, Role role, int field, bint with_pairs):
        """All its words if the role is MUST, and otherwise any."""
        if role != MUST and not with_pairs:
            return self.terms(self.analyze(text), SHOULD, field)
        cdef list nodes = [], rest = self.analyze(text)
        cdef dict used = {}
        cdef Node node
        for names, position in self.places(text, rest):
            node = combined([term(name, field, position, SHOULD) for name in names])
            node.role = role
            nodes.append(node)
            for name in names:
                used[name] = used.get(name, 0) + 1
        if with_pairs:
            nodes = self.paired(nodes)
        for name in rest:  # compounds and n-grams add to the score
            if used.get(name):
                used[name] -= 1
            else:
                nodes.append(term(name, field, -1, SHOULD))
        return combined(nodes)

    cdef Node terms(self, terms, Role role, int field):
        return combined([term(name, field, -1, role) for name in terms])

    cdef Node typed(self, str word, Role role, int field):
        """What was typed between spaces is a phrase, unless its script is written without them."""
        cdef list terms = self.analyze(word)
        if role == MUST_NOT:  # excluding any one of its pieces would exclude far too much
            role = MUST
        if len(terms) < 2:
            return term(terms[0], field, 0, SHOULD) if terms else None
        if not self.has_single_words:
            return self.text(word, role, field, False)
        cdef list words = self.analyzer.words(word)
        for each in words:
            if each.is_compound and not each.folded.isascii():
                return self.text(word, role, field, False)
        if not self.has_positions:
            return self.text(word, MUST, field, False)
        return self.phrase(word, 0, field)

    cdef Node phrase(self, str text, i64 slop, int field):
        cdef list places = self.places(text, self.analyze(text)), spellings = []
        if len(places) < 2:
            return self.terms(places[0][0], SHOULD, field) if places else None
        self.need_positions("a phrase")
        cdef list choices = [place[0] for place in places]
        cdef i64 at, size = len(places)
        for names in choices:
            if len(names) > 1:
                each = islice(product(*choices), MOST_SPELLINGS)
                break
        else:
            each = [[names[0] for names in choices]]
        for names in each:
            terms = [term(names[at], field, places[at][1], MUST) for at in range(size)]
            spellings.append(phrase_of(terms, slop, field))
        return combined(spellings)

    cdef Node expanded(self, Kind kind, str text, i64 edits, int field):
        """Of several words all are needed, and only the last is a prefix.

        Among them, one so short that its edits could make it any other stays as it is.
        """
        self.analyze("")  # an index of given weights refuses text
        if not self.has_words:
            raise ValueError(NO_WORDS)
        cdef list words = self.analyzer.words(text), nodes = []
        cdef Node node
        cdef list parts = [word for word in words if not word.is_compound]
        for word in words if self.analyzer.tokenizer == "code" else ():
            if word.start <= parts[0].start and word.end >= parts[len(parts) - 1].end:
                parts = [word]  # one whole identifier
                break
        for at, word in enumerate(parts, 1):
            if at < len(parts) if kind == PREFIX else len(parts) > 1 and (
                not word.terms or len(word.folded) <= edits or at > MOST_FUZZY_WORDS
            ):
                node = self.terms(word.terms, SHOULD, field)
            else:
                node = leaf(kind, word.folded)
                node.leeway, node.field = edits, field
            if node is not None:
                node.role = MUST
                nodes.append(node)
        return combined(nodes)

    cdef list paired(self, list nodes):
        """The nodes, and a phrase for each two neighbours among them that are plain words."""
        self.need_positions("proximity=True")
        cdef list pairs = []
        cdef Node node, pair, before = None
        for node in nodes:
            if node.kind != TERM or node.role == MUST_NOT or node.position < 0:
                before = None
                continue
            if before is not None and before.field == node.field:
                pair = phrase_of([before, node], 0, node.field)
                pair.role, pair.boost = BONUS, PAIR_WEIGHT * min(before.boost, node.boost)
                if before.position < node.position:
                    pairs.append(pair)
            before = node
        return nodes + pairs

    cdef bint starts_stop_word(self, str folded) except -1:
        for word in self.analyzer.stopwords or ():
            if word.startswith(folded):
                return True
        return False

    cpdef int field_number(self, name) except -1:
        if name not in self.fields:
            raise ValueError(f"no field {name!r}; the index has {self.fields or 'none'}")
        if not self.has_sections:
            raise ValueError(NOT_KEPT_APART)
        return self.fields.index(name)

    cdef int need_positions(self, str what) except -1:
        if not self.has_positions:
            raise ValueError(
                f"{what} needs the words' positions, which this index lacks: build it again "
                "without positions=False, or run `termspace upgrade` if 0.1.0 saved it"
            )
        return 0
