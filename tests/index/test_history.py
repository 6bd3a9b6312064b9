"""Any history of changes gives the reference's hits, and a fresh index's to the bit."""

import pickle
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from oracle import assert_identical, assert_matches, queries, texts, weightings, words

import termspace as ts
from termspace.reference import ReferenceIndex

FIELDS = {"title": 300, "text": 1}  # a title's counts go past one byte
FILTERS = [
    (None, lambda row: True),
    ({"lang": "en"}, lambda row: row.get("lang") == "en"),
    ({"lang": {"ne": "en"}}, lambda row: row.get("lang") != "en"),
    ({"year": {"gte": 2, "lt": 4}}, lambda row: 2 <= row.get("year", 0) < 4),
    ({"tags": {"in": ["x", "y"]}}, lambda row: bool({"x", "y"} & set(row.get("tags", ())))),
    (
        {"tags": "z", "year": {"exists": False}},
        lambda row: "z" in row.get("tags", ()) and "year" not in row,
    ),
]
rows = st.fixed_dictionaries(
    {},
    optional={
        "lang": st.sampled_from(["en", "fr"]),
        "year": st.integers(1, 5),
        "tags": st.lists(st.sampled_from("xyz"), max_size=2),
    },
)
plain = texts | st.lists(words, max_size=5)
fielded = st.fixed_dictionaries({}, optional={"title": plain, "text": plain})
numbers = st.integers(-3, 40)


class History(RuleBasedStateMachine):
    def __init__(self, id_kind, fields):
        super().__init__()
        self.id_kind, self.fields = id_kind, fields
        self.folder = Path(tempfile.mkdtemp())
        self.live, self.added = {}, 0  # by id, in order: the document and its metadata

    def teardown(self):
        shutil.rmtree(self.folder, ignore_errors=True)

    @initialize(analyzer=st.sampled_from([ts.Analyzer(), ts.Analyzer(stemmer="english")]))
    def create(self, analyzer):
        self.index = ts.Index(analyzer=analyzer, fields=self.fields, store=True)
        first = {"text": "a b"} if self.fields else "a b"
        self.put(self.index.add, [41], [(first, {"lang": "en", "year": 1, "tags": ["x"]})])
        self.save()
        self.reader = ts.Index.open(self.folder)

    def put(self, method, numbers, entries):
        ids = [self.id_kind(number) for number in numbers] if self.id_kind else None
        method([each[0] for each in entries], ids=ids, metadata=[each[1] for each in entries])
        self.remember(ids or range(self.added, self.added + len(entries)), entries)
        self.added += len(entries)

    def remember(self, ids, entries):
        for id, entry in zip(ids, entries, strict=True):
            self.live.pop(id, None)
            self.live[id] = entry

    def entries(self, data, count):
        entry = st.tuples(fielded if self.fields else plain, rows)
        return [data.draw(entry) for _ in range(count)]

    def some_ids(self, data):
        return data.draw(st.lists(st.sampled_from(list(self.live)), unique=True, max_size=4))

    @rule(wanted=st.lists(numbers, unique=True, min_size=1, max_size=8), data=st.data())
    def add(self, wanted, data):
        new = [each for each in wanted if not self.id_kind or self.id_kind(each) not in self.live]
        self.put(self.index.add, new, self.entries(data, len(new)))

    @precondition(lambda self: self.live)
    @rule(others=st.lists(numbers, max_size=2), data=st.data())
    def upsert(self, others, data):
        others = map(self.id_kind, others) if self.id_kind else ()
        ids = list(dict.fromkeys([*others, *self.some_ids(data)]))
        entries = self.entries(data, len(ids))
        self.index.upsert([e[0] for e in entries], ids=ids, metadata=[e[1] for e in entries])
        self.remember(ids, entries)

    @precondition(lambda self: self.live)
    @rule(data=st.data())
    def delete(self, data):
        ids = self.some_ids(data)
        with pytest.raises(ts.UnknownIdError):
            self.index.delete([*ids, (self.id_kind or int)(-99)])
        self.index.delete(ids)
        self.live = {id: entry for id, entry in self.live.items() if id not in ids}

    def save(self):
        self.index.save(self.folder)
        self.saved = self.live.copy(), self.added

    @rule(step=st.sampled_from(["compact", "pickle", "save", "open", "discard"]))
    def keep_house(self, step):
        if step == "compact":
            self.index.compact()
        elif step == "pickle":
            self.index = pickle.loads(pickle.dumps(self.index))
        elif step == "discard":
            self.index.refresh(discard=True)
            self.live, self.added = self.saved[0].copy(), self.saved[1]
        else:
            self.save()
            self.reader.refresh()
            assert_identical(self.reader.search("a b c", 50), self.index.search("a b c", 50))
            self.index = ts.Index.open(self.folder) if step == "open" else self.index

    def rebuilt(self, kind, **more):
        documents = [document for document, _ in self.live.values()]
        analyzer = self.index.analyzer
        return kind(documents, ids=list(self.live), analyzer=analyzer, fields=self.fields, **more)

    @rule(
        query=queries,
        weighting=weightings,
        k=st.integers(0, 12),
        test=st.sampled_from(FILTERS),
        require=st.none() | words,
        exclude=st.none() | words,
        data=st.data(),
    )
    def search(self, query, weighting, k, test, require, exclude, data):
        reference = self.rebuilt(ReferenceIndex)
        ids = self.some_ids(data) if self.live and data.draw(st.booleans()) else None

        def holds(word, counts):
            return self.index.analyzer(word)[0] in counts

        allowed = {
            id
            for (id, (_, row)), (counts, _) in zip(
                self.live.items(), reference.documents, strict=True
            )
            if test[1](row)
            and (ids is None or id in ids)
            and (require is None or holds(require, counts))
            and (exclude is None or not holds(exclude, counts))
        }
        options = {"where": test[0], "ids": ids, "require": require, "exclude": exclude}
        hits = self.index.search(query, k, weighting=weighting, **options)
        assert_matches(hits, reference.rank(query, weighting, allowed), k)
        every = self.rebuilt(ts.Index).search(query, 1000, weighting=weighting)
        assert_identical(self.index.search(query, 1000, weighting=weighting), every)
        assert hits == [hit for hit in every if hit.id in allowed][:k]
        for least in every.scores[:3].tolist():
            cut = self.index.search(query, k, weighting=weighting, min_score=least, **options)
            assert cut == [hit for hit in hits if hit.score >= least]

    @invariant()
    def holds_what_it_was_given(self):
        assert list(self.index) == list(self.live)
        for id, entry in list(self.live.items())[::3]:
            assert (self.index[id], self.index.metadata(id)) == entry

    @invariant()
    def scores_as_a_fresh_index(self):
        fresh = self.rebuilt(ts.Index)
        for weighting in (None, "ltc.ltc"):
            found = [
                each.search("a b apple", 50, weighting=weighting) for each in (self.index, fresh)
            ]
            assert_identical(*found)


@pytest.mark.parametrize(("id_kind", "fields"), [(None, None), (int, None), (str, FIELDS)])
def test_history_is_invisible(id_kind, fields):
    effort = settings(max_examples=15, stateful_step_count=30)
    run_state_machine_as_test(lambda: History(id_kind, fields), settings=effort)
