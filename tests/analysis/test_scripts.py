"""Words as their readers expect them: each query finds its document, and none of the others."""

import pytest

import termspace as ts

FOLDED = {"fold_accents": True}


@pytest.mark.parametrize(
    ("settings", "query", "document", "others"),
    [
        ({}, "CO2", "CO₂ levels", ["CO levels"]),
        ({}, "H₂O", "h2o", ["H O"]),
        ({}, "km2", "50 km²", ["50 km"]),
        ({}, "theory", "a theory² of", []),
        ({}, "102", "102", ["10²"]),
        ({}, "beta", "alpha\u200bbeta", []),
        ({}, "كتب", "كَتَبَ", []),
        ({}, "كتب", "كـتـب", []),
        ({}, "שלום", "שָׁלוֹם", []),
        ({}, "ܫܠܡܐ", "ܫܠܳܡܳܐ", []),
        ({}, "किताब", "किताब", ["कतब"]),
        ({}, "كتاب", "کتاب", []),
        ({}, "فارسي", "فارسی", []),
        ({}, "احمد", "أحمد", []),
        ({}, "۱۴۰۳", "١٤٠٣", []),
        ({}, "2025", "२०२५", []),
        ({}, "ştiinţă", "știință", []),
        (FOLDED, "Федор", "Фёдор", []),
        (FOLDED, "замок", "за\u0301мок", []),
        (FOLDED, "мой", "мой", ["мои"]),
        ({}, "п'ять", "пʼять", []),
        ({}, "oʻzbek", "o‘zbek", []),
        ({"tokenizer": str.split}, "п'ять", "пʼять", []),
        ({}, "서울", "서울은 크다", []),
        ({}, "Notion", "Notion에", []),
        ({}, "ㅠㅠ", "슬퍼ㅠㅠ", []),
        ({"stemmer": "turkish"}, "ışık", "Işık", []),
        ({"stemmer": "turkish"}, "ışık", "IŞIKLARI", []),
        ({"stemmer": "turkish"}, "ırmak", "Irmak", []),
        ({"stemmer": "turkish"}, "izmir", "I\u0307ZMİR", []),
        ({"stemmer": "portuguese", **FOLDED}, "informação", "informações", []),
        ({"stemmer": "portuguese", **FOLDED}, "informacao", "informações", []),
        ({"stemmer": "spanish", **FOLDED}, "información", "informaciones", []),
        ({"stemmer": "french", **FOLDED}, "donner", "données", []),
        ({"stemmer": "romanian", **FOLDED}, "informație", "informațiilor", []),
        ({}, "C++", "C++", ["C", "C#"]),
        ({}, "C#", "in C#.", ["C", "C++"]),
        ({}, "C++", "C++17", ["C 17"]),
        ({}, "b", "a+b", []),
        ({}, "notepad", "Notepad++", []),
        ({}, "7.23", "7.23", ["23.7", "7 23"]),
        ({}, "7,23", "7,23 €", ["23,7"]),
        ({}, "10.0.0.1", "at 10.0.0.1.", ["10.0.1.0"]),
        ({}, "2009", "2008，2009", []),
        ({}, "🔴", "urgent 🔴", ["urgent 🟢"]),
        ({}, "👍", "good👍🏽👍🏽", ["👎🏽"]),
        ({}, "❤", "I❤️you", []),
        ({}, "🇩🇪", "🇫🇷🇩🇪", ["🇩🇰🇪🇸", "🇦🇩🇪🇸"]),
    ],
)
def test_a_query_finds_its_document_alone(settings, query, document, others):
    index = ts.Index([*others, "filler", document], analyzer=ts.Analyzer(**settings))
    assert [hit.id for hit in index.search(query)] == [len(others) + 1]


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        ("Seagate 1.5 TB", "Seagate 15 TB", False),
        ("Seagate 1,5 TB", "Seagate 15 TB", False),
        ("Dolby 5.1", "Dolby 1.5", False),
        ("pipe 1/2 inch", "pipe 12 inch", False),
        ("Learn C#", "Learn C", False),
        ("KX-TG67.B", "KXTG67B", True),
        ("O´Neil", "O'Neil", True),
    ],
)
def test_character_n_grams_keep_the_signs_that_matter(one, other, are_equal):
    pairs = ts.Index([one, other], analyzer=ts.Analyzer(char_ngrams=3)).near_duplicates(1.0)
    assert len(pairs) == are_equal


def test_a_zero_width_space_parts_no_pair():
    assert ts.Analyzer().positions("ภาษา\u200bไทย") == ts.Analyzer().positions("ภาษาไทย")


def test_a_span_holds_its_optional_marks():
    assert ts.Analyzer().spans("كَتَبَ") == [("كتب", 0, 6)]


@pytest.mark.parametrize(
    ("document", "query", "marked"),
    [
        ("コーヒーとラーメン", "ラーメン", ["ラーメン"]),
        ("ラーメンとメンバーとラーメン", "ラーメン", ["ラーメン", "ラーメン"]),
        ("ฉันชอบกินอาหารและภาษาไทยมาก", "ภาษาไทย", ["ภาษาไทย"]),
        ("南京的猫和北京的图书馆员", "北京 猫 图书馆员", ["猫", "北京", "图书馆员"]),
        ("南京", "北京", ["京"]),
        ("겨울의 서울은 Seoul", "서울 seoul", ["서울", "Seoul"]),
    ],
)
def test_a_snippet_marks_no_chance_piece_of_an_unspaced_word(document, query, marked):
    snippet = ts.Index([document], store=True).search(query)[0].snippet()
    assert [snippet.text[start:end] for start, end in snippet.matches] == marked


@pytest.mark.parametrize("number", ["1,000", "12,345,678.90", "1,00,000", "3,14159", "1.000,50"])
def test_a_comma_stays_in_a_number(number):
    assert ts.Analyzer()(number) == [number]
    assert ts.Analyzer()(f"é {number}") == ["é", number]


@pytest.mark.parametrize("items", ["2019,2020,2021", "2019,2020", "1,2,3", "1.5,2.5", "12,15,18"])
def test_a_comma_parts_a_list(items):
    assert ts.Analyzer()(items) == items.split(",")


@pytest.mark.parametrize("name", ["IBM", "Instagram", "WIFI", "Istanbul", "IBM_ID"])
@pytest.mark.parametrize("tokenizer", [None, "code"])
def test_turkish_finds_foreign_names_in_small_letters(name, tokenizer):
    turkish = ts.Analyzer("turkish", tokenizer=tokenizer)
    assert turkish(name) == turkish(name.lower())


@pytest.mark.parametrize("emoji", "▶↔⌨⏏◼🈚㊗‼⁉⤴〰🉐")
def test_emoji_among_other_symbols_are_words(emoji):
    assert [span[1:] for span in ts.Analyzer().spans(f"a{emoji}\ufe0fb")] == [
        (0, 1),
        (1, 2),
        (3, 4),
    ]


def test_character_n_grams_tell_ranges_and_fractions_from_whole_numbers():
    trigrams = ts.Analyzer(char_ngrams=3)
    assert trigrams("1-5") == trigrams("1–5") != trigrams("15")
    assert trigrams(".5 mg") != trigrams("5 mg") == trigrams("...5 mg")
    assert trigrams("010-10823-00") == trigrams("0101082300")


def test_a_capital_after_a_numbered_name_starts_a_part():
    code = ts.Analyzer(tokenizer="code")
    assert code("base64URL sha256ID") == ["base64", "base64url", "url", "sha256", "sha256id", "id"]
    assert code("0x1FFF 0xFF") == ["0x1fff", "0xff"]


@pytest.mark.parametrize(
    ("own", "usual"), [("അവൻ", "അവന്\u200d"), ("ർ", "ര്\u200d"), ("ৎ", "ত্\u200d")]
)
def test_both_spellings_of_a_bare_consonant_fold_together(own, usual):
    assert ts.Analyzer()(own) == ts.Analyzer()(usual)


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("猫在家。熊猫在山上", "猫 熊猫", ["猫", "熊猫"]),
        ("猫在家。熊猫在山上", "熊猫", ["熊猫"]),
        ("北京的大学和北京大学", "北京 北京大学", ["北京", "北京大学"]),
    ],
)
def test_a_snippet_marks_a_word_that_is_also_part_of_another(text, query, marked):
    snippet = ts.Index([text], store=True).search(query)[0].snippet()
    assert [snippet.text[start:end] for start, end in snippet.matches] == marked


@pytest.mark.parametrize("noun", ["سيارة", "ساعة", "قهوة", "حقيبة", "شاشة", "ثلاجة", "لعبة"])
def test_the_arabic_stemmer_sees_the_feminine_ending(noun):
    arabic = ts.Analyzer("arabic")
    assert arabic(noun) == arabic("ال" + noun)


def test_per_unit_in_one_character_is_spelled_out():
    assert ts.Analyzer()("5㎏ 350㎖ 20㎡") == ["5kg", "350ml", "20m2"]
