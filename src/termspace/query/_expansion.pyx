"""The words that a prefix or a fuzzy word stands for, in all of an index."""

import numpy as np

cimport cython
from libc.stdlib cimport free, qsort
from libc.string cimport memchr, memset

from termspace._base._buffers cimport items_of
from termspace._base._growable cimport Buffer, append
from termspace._base._strings cimport compare
from termspace._base._text cimport decode
from termspace._base._types cimport i64, u8, u16, u32
from termspace.analysis._vocabulary cimport TermTable, term_size, term_start
from termspace.postings._cursor cimport OVERRUN, read_list
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport BLOCK_BITS, List, pieces_of
from termspace.postings._lists cimport Lists
from termspace.postings._live cimport LiveLists, has_bit
from termspace.query._nodes cimport Node, Variant
from termspace.query._sections cimport Range, Sections
from termspace.query._typos cimport Near, Spellings
from termspace.query._walk cimport Walk, advance, move_to, start_at, word_width


cdef Spellings spellings_of(Sections sections, i64 number):
    """They are kept with the segment, and so outlast changes."""
    kept = sections.segments[number].derived
    if (spellings := kept.get("spellings")) is None:
        dictionary = (<Lists> (<LiveLists> sections.held[number]).lists).dictionary
        spellings = kept["spellings"] = Spellings(dictionary, sections.is_stemmed)
    return spellings


@cython.final
cdef class Expansion:
    """The live words that are found, and their terms."""

    cdef bytes encoded
    cdef const u8* text
    cdef i64 width
    cdef int most_edits  # 0 for a prefix
    cdef Walk walk
    cdef TermTable words, terms
    cdef Buffer variants, near
    cdef Buffer df  # i64, of each term

    def __init__(self, str word, int most_edits, bint is_stemmed):
        self.encoded, self.most_edits = word.encode("utf-8", "surrogatepass"), most_edits
        self.text, self.width = self.encoded, len(self.encoded)
        self.words = TermTable.__new__(TermTable)
        self.terms = TermTable.__new__(TermTable) if is_stemmed else self.words

    def __dealloc__(self):
        free(self.walk.entry.data)
        free(self.variants.data)
        free(self.near.data)
        free(self.df.data)

    cdef int search(self, Sections sections, int field) except -1:
        cdef Range chosen = sections.of_words(field)
        cdef Variant variant = Variant(Address(0, 0, 0, 0), 0, 0, 0, 0, 0, False)
        cdef i64 segment, section
        cdef LiveLists live
        cdef Spellings spellings = None
        for segment in range(sections.count):
            for section in range(chosen.first, chosen.last):
                variant.segment, variant.section = segment, section
                live = sections.held[segment * sections.width + section]
                if self.most_edits:
                    spellings = spellings_of(sections, segment * sections.width + section)
                with nogil:
                    if self.most_edits:
                        self.add_near(spellings, live, sections, variant)
                    else:
                        self.add_completions(live, sections, variant)
        return 0

    cdef int add_completions(
        self, LiveLists live, Sections sections, Variant variant
    ) except -1 nogil:
        cdef Walk* walk = &self.walk
        cdef int order
        start_at(walk, max((<Lists> live.lists).dictionary.page_of(self.text, self.width), 0))
        order = -1
        while advance(walk, (<Lists> live.lists).dictionary):
            if order or walk.scan.shared < self.width:
                order = compare(
                    walk.entry.data, min(walk.entry.size, self.width), self.text, self.width
                )
            if order > 0:
                break
            if not order and word_width(walk, sections.is_stemmed) >= self.width:
                self.add_entry(live, sections, variant)
        return 0

    cdef int add_near(
        self, Spellings spellings, LiveLists live, Sections sections, Variant variant
    ) except -1 nogil:
        cdef const Near* near
        cdef i64 at
        spellings.find(self.text, self.width, self.most_edits, &self.near)
        for at in range(self.near.size // sizeof(Near)):
            near = <const Near*> self.near.data + at
            move_to(&self.walk, (<Lists> live.lists).dictionary, near.term)
            variant.edits = near.edits
            self.add_entry(live, sections, variant)
        return 0

    cdef int add_entry(self, LiveLists live, Sections sections, Variant variant) except -1 nogil:
        """The one at which the walk stands."""
        cdef const u8* entry = self.walk.entry.data
        cdef i64 tail, term, df, width = word_width(&self.walk, sections.is_stemmed)
        variant.address = self.walk.scan.address
        if sections.has_word_grams and memchr(entry, c" ", width):
            return 0
        df = live.live_df(&variant.address)
        if not df:
            return 0
        term = variant.word = self.words.number(entry, width)
        append(&self.variants, &variant, sizeof(Variant))
        if sections.is_stemmed:
            tail = self.walk.entry.size - width - 1  # its term, unless that is the word itself
            term = self.terms.number(entry + width + 1, tail) if tail > 0 else (
                self.terms.number(entry, width)
            )
        self.df_of(term)[0] += df
        return 0

    cdef int add_term(self, Node term, Sections sections) except -1 nogil:
        """A term of the index, as one more word with no edits."""
        cdef Range chosen = sections.of_terms(term.field)
        cdef Variant variant = Variant(Address(0, 0, 0, 0), 0, 0, self.words.count, 0, 0, False)
        cdef i64 segment, section
        self.walk.entry.size = 0
        append(&self.walk.entry, term.text, term.width)  # a table reads past a term's end
        for segment in range(sections.count):
            for section in range(chosen.first, chosen.last):
                variant.segment, variant.section = segment, section
                if look_up(
                    <LiveLists> sections.lists[segment * sections.width + section], term.text,
                    term.width, &variant.address,
                ):
                    append(&self.variants, &variant, sizeof(Variant))
                    self.df_of(self.terms.number(self.walk.entry.data, term.width))
        return 0

    cdef inline i64* df_of(self, i64 term) except NULL nogil:
        cdef i64 zero = 0
        if term * <i64> sizeof(i64) == self.df.size:
            append(&self.df, &zero, sizeof(i64))
        return <i64*> self.df.data + term

    cdef int add_whole_df(self, Sections sections) except -1 nogil:
        cdef i64 segment, term
        cdef Address address
        for segment in range(sections.count):
            for term in range(self.terms.count):
                self.df_of(term)[0] += look_up(
                    <LiveLists> sections.lists[segment * sections.width],
                    term_start(self.terms, term), term_size(self.terms, term), &address,
                )
        return 0

    def all_terms(self):
        return [name_of(self.terms, term) for term in range(self.terms.count)]

    cdef str commonest(self):
        """Of equals, the first by its bytes."""
        cdef const i64* df = <const i64*> self.df.data
        cdef i64 term, best = 0
        for term in range(1, self.terms.count):
            if df[term] > df[best] or df[term] == df[best] and compare(
                term_start(self.terms, term), term_size(self.terms, term),
                term_start(self.terms, best), term_size(self.terms, best),
            ) < 0:
                best = term
        return name_of(self.terms, best) if self.terms.count else None


cdef inline str name_of(TermTable table, i64 number):
    return decode(term_start(table, number), term_size(table, number))


cdef i64 look_up(LiveLists live, const u8* text, i64 width, Address* address) except -1 nogil:
    (<Lists> live.lists).dictionary.find(text, width, address)
    return live.live_df(address)


cdef int by_segment_and_word(const void* left, const void* right) noexcept nogil:
    cdef const Variant* a = <const Variant*> left
    cdef const Variant* b = <const Variant*> right
    return <int> a.segment - <int> b.segment or <int> a.word - <int> b.word


def expand(Node node not None, Sections own not None, list others):
    """Give the node its variants here. Other shards have a say in which term is the commonest."""
    cdef Expansion found = Expansion(node.name, node.leeway, own.is_stemmed)
    cdef Sections sections
    cdef Node term
    cdef Range chosen = own.of_words(node.field)
    for sections in (*others, own):
        found.variants.size = 0
        found.search(sections, node.field)
        for term in node.children if node.children and own.is_stemmed else ():
            found.add_term(term, sections)
    if chosen.first and found.df.size:  # these lists were not those of whole documents' terms
        memset(found.df.data, 0, found.df.size)
        for sections in (*others, own):
            found.add_whole_df(sections)
        if found.variants.size:
            qsort(
                found.variants.data, found.variants.size // sizeof(Variant), sizeof(Variant),
                by_segment_and_word,
            )
    node.commonest, node.expansion = found.commonest(), found
    node.variants, found.variants = found.variants, node.variants


def find_words(Sections sections not None, str word, int most_edits, allowed, i64 k):
    """The k best words with that prefix or within those edits, as (word, edits, df).

    The nearest come first, then the commonest. Only documents that are `allowed` count.
    """
    cdef Expansion found = Expansion(word, most_edits, sections.is_stemmed)
    found.search(sections, -1)
    all_edits, all_df = np.zeros((2, found.words.count), np.int64)
    cdef i64[::1] edits = all_edits, df = all_df
    cdef Variant* variants = <Variant*> found.variants.data
    cdef i64 at, size = found.variants.size // sizeof(Variant)
    for at in range(size):
        edits[variants[at].word] = variants[at].edits
    if allowed is None and not sections.is_stemmed:
        for at in range(df.shape[0]):
            df[at] = found.df_of(at)[0]
    elif size:
        qsort(variants, size, sizeof(Variant), by_segment_and_word)
        count_holders(sections, variants, size, allowed, df)
    numbers = np.flatnonzero(all_df)
    ranks = (all_edits[numbers] << 40) - all_df[numbers]
    if 0 < k < len(numbers):
        numbers = numbers[ranks <= np.partition(ranks, k - 1)[k - 1]]
    ranked = sorted([(edits[at], -df[at], name_of(found.words, at)) for at in numbers.tolist()])
    return [(name, distance, -negated) for distance, negated, name in ranked[:k]]


cdef int count_holders(
    Sections sections, const Variant* variants, i64 size, allowed, i64[::1] df
) except -1:
    """Count each word's documents, once each, though several fields may hold it."""
    cdef i64 at = 0, segment, each, span, words = 0
    cdef LiveLists live
    cdef const u16* bits = NULL
    cdef const u16* wanted
    cdef u32[::1] documents, last_word
    cdef List list
    spans = [each_live.lists.span for each_live in sections.held[::sections.width]]
    if allowed is not None:
        for span in spans:
            words += pieces_of(span, BLOCK_BITS)
        bits = <const u16*> items_of(allowed, words, sizeof(u16))
    for segment, span in enumerate(spans):
        documents, last_word = np.empty(span + OVERRUN, np.uint32), np.zeros(span, np.uint32)
        while at < size and variants[at].segment == segment:
            live = sections.held[segment * sections.width + variants[at].section]
            wanted = bits if bits else live.live
            (<Lists> live.lists).open(&variants[at].address, &list)
            read_list(&list, &documents[0])
            for each in range(list.size):
                if not wanted or has_bit(wanted, documents[each]):
                    df[variants[at].word] += last_word[documents[each]] != variants[at].word + 1
                    last_word[documents[each]] = variants[at].word + 1
            at += 1
        if bits:
            bits += pieces_of(span, BLOCK_BITS)
    return 0
