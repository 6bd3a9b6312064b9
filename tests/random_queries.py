"""Random texts, and structured queries in the same words."""

import termspace as ts

WORDS = ["a", "b", "ab", "ba", "the", "run", "runs", "running", "rung", "été", "étés", "apple"]
ANALYZERS = [ts.Analyzer(), ts.Analyzer(stemmer="english", stopwords=["the"])]


def text_of(rng, least, most, words=WORDS):
    return " ".join(rng.choices(words, k=rng.randint(least, most)))


def query_of(rng, fields, depth=2, is_clause=False, words=WORDS):
    kept = [word for word in words if word != "the"]
    extra = {"field": rng.choice([None, None, *(fields or ())]), "boost": rng.choice([1, 1, 2.5])}
    match rng.randrange(not is_clause, 7 if depth else 4):
        case 0:
            return text_of(rng, 1, 2, [*kept, "zebra"])
        case 1:
            text = f"{rng.choice(kept)} {text_of(rng, 0, 2, words)}"
            return ts.Phrase(text, rng.choice([0, 0, 1, 3]), **extra)
        case 2:
            return ts.Prefix(rng.choice(words)[: rng.randint(1, 4)], **extra)
        case 3:
            return ts.Fuzzy(rng.choice([*words, "rnu", "aple"]), rng.randint(1, 2), **extra)
    must, should, must_not = (
        [query_of(rng, fields, depth - 1, True, words) for _ in range(rng.randint(least, most))]
        for least, most in ((0, 2), (1, 2), (0, 1))
    )
    return ts.Bool(must, should, must_not, **extra)
