"""What people type: `parse`, `complete` and `suggest`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical

import termspace as ts
from termspace import Bool, Fuzzy, Phrase, Prefix

ROWS = {
    "vim": ("Vim", "a modal text editor", "x"),
    "emacs": ("Emacs", "an extensible editor of text", "x"),
    "nano": ("Nano editor", "small, not modal", "y"),
    "pg": ("PostgreSQL", "a database, with CVE-2022-1552 mended", "y"),
    "mail": ("Postfix", "mail server: 1552 CVE 2022 editions", "y"),
}


def built(**options):
    documents = [{"name": name, "text": text} for name, text, _ in ROWS.values()]
    rows = [{"tenant": tenant} for _, _, tenant in ROWS.values()]
    fields = {"name": 2, "text": 1}
    return ts.Index(documents, ids=list(ROWS), metadata=rows, fields=fields, **options)


INDEX, STEMMED = built(store=True), built(analyzer=ts.Analyzer("english", stopwords="english"))


@pytest.mark.parametrize(
    ("typed", "query"),
    [
        ("text editor", "text editor"),
        ("editor -vim", Bool(should="editor", must_not="vim")),
        ("editor NOT vim", Bool(should="editor", must_not="vim")),
        ("+modal editor", Bool("modal", "editor")),
        ('"text editor"', Phrase("text editor")),
        ("“editor text”~1", Phrase("editor text", 1)),
        ("modal AND text OR mail", Bool(should=[Bool("modal text"), "mail"])),
        ("(vim OR emacs) AND text", Bool([Bool(should="vim emacs"), "text"])),
        ("name:editor", Bool("editor", field="name")),
        ("post*", Prefix("post")),
        ("editro~", Fuzzy("editro")),
        ("vim^3 emacs", Bool(should=[Bool("vim", boost=3), "emacs"])),
        ("CVE-2022-1552", Phrase("cve 2022 1552")),
        ('"text editor', "text editor"),
        ("(editor AND", "editor and"),
        ('editor -"vim', Bool(should="editor", must_not="vim")),
        ("editor -(-vim)", Bool("vim", "editor")),
        ("editor - modal", "editor modal"),
    ],
)
def test_syntax(typed, query):
    assert len(INDEX.search(query))
    assert_identical(INDEX.search(ts.parse(typed)), INDEX.search(query))


@pytest.mark.parametrize("index", [INDEX, STEMMED])
@pytest.mark.parametrize(
    ("typed", "options", "ids"),
    [
        ("modal text", {"match": "all"}, {"vim"}),
        ("modal te", {"match": "all", "prefix": True}, {"vim"}),
        ("post ", {"prefix": True}, set()),
        ("extensib", {"prefix": True}, {"emacs"}),
        ("modal text OR ", {"match": "all"}, {"vim"}),
        ("postgersql", {}, set()),
        ("psotgersql", {"typos": True}, {"pg"}),
        ("vin", {"typos": True}, set()),
    ],
)
def test_options(index, typed, options, ids):
    assert set(index.search(ts.parse(typed, **options)).ids) == ids


PIECES = [*'()"+-*~^2.: \0\ud800北é', "AND ", " OR ", "NOT ", "name:", "editor", "the", "9" * 12]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(), st.booleans())
def test_nothing_typed_is_an_error(typed, loose):
    query = ts.parse(typed, match="all" if loose else "any", prefix=loose, typos=loose)
    for index in (INDEX, STEMMED):
        assert len(index.search(query, proximity=loose)) == index.count(query)
        assert isinstance(index.suggest(typed), str)
        assert len(index.complete(typed, 2)) <= 2
    assert all(hit.snippet().text for hit in INDEX.search(query))


@pytest.mark.parametrize("filler", ["(", "+(zebra OR ", "zebra* ", "NOT NOT ", '"'])
def test_past_the_limits_the_rest_is_plain_words(filler):
    assert INDEX.search(ts.parse(filler * 5000 + " nano")).ids.tolist() == ["nano"]


@pytest.mark.parametrize("index", [INDEX, STEMMED])
def test_completing_and_mending_see_only_the_allowed_documents(index):
    assert index.complete("text Edit") == ["editor", "editions"]
    assert index.complete("edit", where={"tenant": "x"}) == ["editor"]
    assert index.suggest("name:postgersql AND Editor -modla") == "name:postgresql AND Editor -modal"
    assert index.suggest("postgersql", where={"tenant": "x"}) == "postgersql"


def test_a_deleted_word_is_not_offered():
    index = built()
    index.delete(["pg"])
    assert index.complete("post") == ["postfix"]


def test_no_keystroke_of_a_right_query_loses_its_hit():
    typed = "extensible editor of the text"
    for end in range(1, len(typed) + 1):
        assert "emacs" in STEMMED.search(ts.parse(typed[:end], match="all", prefix=True)).ids


@pytest.mark.parametrize(
    ("analyzer", "texts", "query", "ids"),
    [
        ({"stopwords": "english"}, ["built-in oven", "hob"], ts.parse("built-in", typos=True), [0]),
        ({}, ["工具 搜索引擎", "工具 索尼相机"], ts.parse("工具 -搜索引擎"), [1]),
        ({}, ["搜索引擎", "苹果"], ts.parse("搜索引擎~"), [0]),
        ({"char_ngrams": 3}, ["text editor", "text monitor"], ts.parse("text -editor"), [1]),
        ({"ngrams": (2, 2)}, ["text editor", "editor text"], ts.parse("text editor? -x"), [0]),
        ({}, ["a", "b"], ts.parse("(" * 9 + "a" + " c)^999999" * 9), [0]),
    ],
)
def test_a_word_of_several_terms_is_one_clause(analyzer, texts, query, ids):
    assert ts.Index(texts, analyzer=ts.Analyzer(**analyzer)).search(query).ids.tolist() == ids


def test_a_field_s_name_may_be_typed_in_another_case():
    documents = [{"title": "apple"}, {"body": "apple"}, {"Body": "apple"}]
    index = ts.Index(documents, fields={"title": 1, "body": 1, "Body": 1})
    found = [
        index.search(ts.parse(f"{name}:apple")).ids.tolist() for name in ("Title", "body", "Body")
    ]
    assert found == [[0], [1], [2]]


def test_only_so_many_broad_prefixes_and_typos_are_expanded():
    def finds(typed):
        return "pg" in INDEX.search(ts.parse(typed)).ids

    short = [f"z{number}" for number in "abcdefghijklmnopqrstuvwxyz0123456789"]
    assert finds("* ".join(short[:31]) + "* po*")
    assert not finds("* ".join(short[:32]) + "* po*")
    assert not finds("z~ ".join(short[:32]) + "z~ po*")
    assert not finds("Zebra* " + "zebra* " * 32 + "po*")
    assert finds("zebra* " * 99 + "postg*")
    assert finds("xyz* ".join(short) + " po*")
