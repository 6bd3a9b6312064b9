"""Phrases, prefixes, typos and Boolean queries, against the reference."""

import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical, assert_matches, weightings
from random_queries import ANALYZERS, query_of, text_of

import termspace as ts
from termspace.reference import ReferenceIndex
from termspace.scoring.structured import WeighedTree

FIELDS = {"title": 3, "text": 1}


def documents_of(rng, size, fields):
    if not fields:
        return [text_of(rng, 0, 10) for _ in range(size)]
    return [
        {"title": text_of(rng, 0, 3), "text": [text_of(rng, 0, 4), text_of(rng, 0, 4)]}
        for _ in range(size)
    ]


@settings(max_examples=300)
@given(st.integers(0, 2**32), weightings, st.sampled_from(ANALYZERS), st.booleans())
def test_any_query_equals_the_reference_after_any_history(seed, weighting, analyzer, has_fields):
    rng, fields = random.Random(seed), FIELDS if has_fields else None
    documents = documents_of(rng, 30, fields)
    index = ts.Index(documents[:24], analyzer=analyzer, fields=fields)
    index.add(documents[24:])
    index.delete(rng.sample(range(30), 4))
    ids = list(index)
    live = [documents[id] for id in ids]
    reference = ReferenceIndex(live, ids, analyzer, fields)
    fresh = ts.Index(live, ids=ids, analyzer=analyzer, fields=fields, weighting=weighting)
    for query in (query_of(rng, fields) for _ in range(4)):
        ranking, k = reference.rank(query, weighting), rng.choice([1, 3, 50])
        hits = index.search(query, k, weighting=weighting)
        assert_matches(hits, ranking, k)
        assert_identical(hits, fresh.search(query, k))
        assert index.count(query) == hits.total == len(ranking)
        assert fresh.score(query, hits.ids).tobytes() == hits.scores.tobytes()
        for hit in hits[:1]:
            parts = fresh.explain(query, hit.id)
            sizes = [each.contribution for each in parts.terms] + [parts.offset]
            assert parts.score == hit.score
            assert abs(sum(sizes) - hit.score) <= 1e-5 * sum(map(abs, sizes))


@pytest.fixture(scope="module")
def large():
    """Over one window of documents, with every kind of list, and deletions."""
    rng = random.Random(0)
    texts = [
        " ".join(f"w{int(2000 ** rng.random())}" for _ in range(rng.randint(1, 8)))
        for _ in range(70_000)
    ]
    index = ts.Index(texts[:68_000], metadata=[{"odd": n % 2} for n in range(68_000)])
    index.add(texts[68_000:])
    index.delete(range(0, 70_000, 17))
    return index, texts


LARGE_WORDS = ["w1", "w1", "w2", "w3", "w7", "w20", "w90", "w400", "w1500"]


def typed_of(rng):
    forms = ["{}", "{}", "+{}", "-{}", "{}*", "{}~", '"{} {}"', '+"{} {}"', '"{} {}"~2', "{}^3"]
    clauses = rng.choices(forms, k=rng.choice([1, 1, 2, 2, 3, 4]))
    clauses += ["w{2}"] * rng.choice([0] * 9 + [40])
    words = ((*rng.choices(LARGE_WORDS, k=2), rng.randrange(2000)) for _ in clauses)
    text = " ".join(form.format(*each) for form, each in zip(clauses, words, strict=True))
    return ts.parse(text, prefix=rng.random() < 0.3)


def assert_pruning_changes_nothing(request, query):
    pruned, exhaustive = (
        WeighedTree(request.scorer, *request.prepare([query])).search(
            request.k, request.allowed, request.min_score, prune
        )
        for prune in (True, False)
    )
    assert [each.tobytes() for each in pruned] == [each.tobytes() for each in exhaustive], query


@pytest.mark.parametrize("weighting", ["bm25", "tfidf", "dirichlet"])
def test_pruned_equals_exhaustive(large, weighting):
    rng, searcher = random.Random(1), large[0].searcher()
    for _ in range(40 if weighting == "dirichlet" else 300):
        query = rng.choice([typed_of(rng), typed_of(rng), query_of(rng, None, words=LARGE_WORDS)])
        if proximity := rng.random() < 0.25:
            query = rng.choice([query, text_of(rng, 2, 5, LARGE_WORDS)])
        options = rng.choice([{}, {}, {"where": {"odd": 1}}, {"boost": "odd"}, {"min_score": 1}])
        k = rng.choice([1, 10, 10, 200])
        request = searcher.request(k, weighting=weighting, proximity=proximity, **options)
        assert_pruning_changes_nothing(request, query)
        assert searcher.count(query) == searcher.count(query, require=[])  # which makes a bitmap


class AgainstCommonWords(ts.BM25):
    def query_weights(self, terms):
        return super().query_weights(terms) - 3


@pytest.mark.parametrize("fields", [None, FIELDS])
@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_pruning_with_repeated_words_fields_and_negative_weights(analyzer, fields):
    rng = random.Random(3)

    def text(most):
        words = [f"w{int(2000 ** rng.random())}" for _ in range(rng.randint(1, most))]
        return " ".join(word for word in words for _ in range(rng.choice([1, 1, 1, 1, 2, 3])))

    documents = [{"title": text(2), "text": text(6)} if fields else text(7) for _ in range(8000)]
    rows = [{"stars": 5 * rng.random()} for _ in documents]
    searcher = ts.Index(documents, metadata=rows, analyzer=analyzer, fields=fields).searcher()
    for _ in range(300):
        query = typed_of(rng)
        if rng.random() < 0.3:
            query = ts.Bool(should=[query, {rng.choice(LARGE_WORDS): -rng.random()}])
        weighting = rng.choice(["bm25", ts.BM25(b=0.1), "tfidf", "nnn.nnn", AgainstCommonWords()])
        options = rng.choice([{}, {}, {"boost": "stars"}])
        request = searcher.request(rng.choice([1, 10, 100]), weighting=weighting, **options)
        assert_pruning_changes_nothing(request, query)


@pytest.mark.parametrize("phrase", ["w1 w1", "w1 w2 w1", "w2 w90", "w400 w1", "w20 w7"])
def test_a_phrase_finds_the_texts_that_hold_it(large, phrase):
    index, texts = large
    wanted = [id for id in index if f" {phrase} " in f" {texts[id]} "]
    assert wanted
    assert sorted(index.search(ts.Phrase(phrase), len(index)).ids) == wanted


def test_batches_streams_and_pickles_give_the_same_hits(large):
    rng, index = random.Random(2), large[0]
    queries = [query_of(rng, None, 1, True, LARGE_WORDS) for _ in range(40)]
    singly = [index.search(query, where={"odd": 0}) for query in queries]
    copies = pickle.loads(pickle.dumps(queries))
    assert index.search_batch(copies, threads=2, where={"odd": 0}) == singly
    stream = index.search_stream(iter(queries), where={"odd": 0})
    assert [hits for batch in stream for hits in batch] == singly


def test_proximity_adds_each_pair_as_a_phrase():
    index = ts.Index(["york is new", "in new york", "a new hat", "old york town"])
    plain, phrase = (index.score(query, range(4)) for query in ("new york", ts.Phrase("new york")))
    assert index.search("new york")[0].id == 0
    assert index.search("new york", proximity=True)[0].id == 1
    assert index.score("new york", range(4), proximity=True) == pytest.approx(plain + 0.1 * phrase)


def test_a_page_is_of_the_structured_matches():
    rows = [{"size": 3, "stars": 1}, {"size": 2, "stars": 9}, {"size": 1, "stars": 1}]
    index = ts.Index(["red apple", "red apple pie", "apple red"], metadata=rows)
    page = index.search(ts.Phrase("red apple"), sort="size", facets=["size"])
    assert (page.ids.tolist(), page.total, page.facets) == ([1, 0], 2, {"size": {2: 1, 3: 1}})
    assert index.search(ts.Phrase("red apple"), boost="stars").ids.tolist() == [1, 0]


def test_feedback_learns_from_the_structured_hits():
    index = ts.Index(["editor vim modal", "editor emacs lisp", "soup"])
    expanded = index.expand(ts.parse("editor -vim"))
    assert "lisp" in expanded
    assert "modal" not in expanded


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        (ts.Phrase("new york"), ["New York"]),
        (ts.Phrase("york hall", slop=1), ["York city hall"]),
        (ts.Prefix("cit"), ["city"]),
        (ts.parse("hlal~ -zebra"), ["hall"]),
    ],
)
def test_snippets_mark_what_matched(query, marked):
    snippet = ts.Index(["A new New York city hall"], store=True).search(query)[0].snippet()
    assert [snippet.text[first:last] for first, last in snippet.matches] == marked


def test_bad_queries_are_refused_with_their_cause():
    with pytest.raises(ValueError, match="positions"):
        ts.Index(["a b"], positions=False).search(ts.Phrase("a b"))
    with pytest.raises(ValueError, match="no field 'x'"):
        ts.Index(["a b"]).search(ts.Prefix("a", field="x"))
    with pytest.raises(ValueError, match="clauses"):
        ts.Bool(should=iter(lambda: "a", None))
    query = "a"
    for _ in range(32):
        query = ts.Bool(query)
    with pytest.raises(ValueError, match="32 deep"):
        ts.Bool(query)


def test_an_empty_index_finds_nothing():
    index = ts.Index(fields=FIELDS, analyzer=ANALYZERS[1])
    assert not index.search(ts.parse('"a b" title:c* +d~', prefix=True, typos=True))
    assert (index.complete("a"), index.suggest("apple")) == ([], "apple")


def test_snippets_mark_a_clause_only_in_its_field():
    document = {"title": "red apple", "text": "a red apple pie"}
    [hit] = ts.Index([document], fields=FIELDS, store=True).search(ts.parse("title:red text:app*"))
    snippets = [hit.snippet(field=name) for name in FIELDS]
    marked = [[each.text[first:last] for first, last in each.matches] for each in snippets]
    assert marked == [["red"], ["apple"]]


def test_synonyms_refuse_a_structured_query():
    index = ts.Index(["red apple"])
    with pytest.raises(TypeError, match="in a Bool"):
        index.with_synonyms(ts.parse("red -pie"), {"red": {"apple": 1}})


@pytest.mark.parametrize("length", [1, 3, 8, 63, 66])
def test_typos_find_the_words_of_the_reference(length):
    rng = random.Random(length)
    word = "".join(rng.choices("abqéж", k=length))

    def changed(word):
        at, new = rng.randrange(len(word) + 1), rng.choice(["", "a", "z", "é", "ю"])
        swapped = word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
        return rng.choice([word[:at] + new + word[at + rng.randrange(2) :], swapped])

    words = [word]
    for _ in range(min(60, 800 // length)):  # the reference is slow on long words
        words.append(changed(rng.choice(words[:20])) or word)
    index, reference = ts.Index(words), ReferenceIndex(words)
    for query in (ts.Fuzzy(word, 1), ts.Fuzzy(word, 2)):
        assert_matches(index.search(query, 99), reference.rank(query), 99)


def test_a_negative_weight_applies_to_the_best_word():
    index = ts.Index(["cat cat cot", "cat cat dog"], weighting=AgainstCommonWords())
    fuzzy, exact = (index.score(query, [0, 1]) for query in (ts.Fuzzy("cat"), "cat"))
    assert (exact < 0).all()
    assert fuzzy == pytest.approx(exact)


def test_a_phrase_with_slop_may_outnumber_its_rarest_word():
    texts = ["a b a b"] * 300 + ["a"] * 70_000 + ["a a a b"] + ["x"] * 99 + ["a b a b"]
    [best] = ts.Index(texts).search(ts.Phrase("a b", slop=2), 1)
    assert texts[best.id] == "a a a b"


def test_a_prefix_counts_a_lone_word_by_its_field_s_weight():
    documents = [{"title": "wz"}, *({"text": f"w{number}"} for number in range(3000))]
    index = ts.Index(documents, fields=FIELDS, analyzer=ANALYZERS[1], weighting=ts.BM25(b=0.01))
    [score] = index.score(ts.Prefix("w"), [0])
    assert index.search(ts.Prefix("w"), min_score=0.99 * score).ids.tolist() == [0]


def test_a_pair_keeps_its_share_where_boosts_are_capped():
    index = ts.Index(["new york", "york new"])
    adjacent, apart = index.score(ts.parse("(new^999999 york^999999)^99"), [0, 1], proximity=True)
    assert adjacent == pytest.approx(1.1 * apart)


@pytest.mark.parametrize("size", [5, 3000])
def test_nested_clauses_read_given_weights(size):
    rng = random.Random(size)
    vectors = [{term: 5 * rng.random() for term in rng.sample("abcd", 2)} for _ in range(size)]
    query = ts.Bool(should=[ts.Bool({"a": 2}, must_not={"b": 1}), {"c": 1}])
    wanted = [2 * each.get("a", 0) * ("b" not in each) + each.get("c", 0) for each in vectors]
    index = ts.Index.from_vectors(vectors)
    assert index.score(query, range(size)) == pytest.approx(wanted)
    assert index.search(query, 2).scores == pytest.approx(sorted(wanted, reverse=True)[:2])


def test_join_refuses_a_structured_query():
    with pytest.raises(TypeError, match="use search_batch"):
        ts.Index(["red apple"]).join(["red", ts.Phrase("red apple")])
