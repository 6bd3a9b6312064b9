"""Whether an index is sound, and what about it cannot be verified."""

from termspace.indexing.state import State
from termspace.segments.verify import verify


def check(state: State, name: str) -> list[str]:
    verify(state.snapshot, name)
    settings = state.settings
    if settings.analyzer.stemmer and not settings.keeps_words:
        return [
            "Its stems cannot be verified, as termspace 0.1.0 kept no words: under another "
            "PyStemmer, some may miss their documents. `termspace upgrade` or a rebuild ends that."
        ]
    if settings.other_stemmers:
        return [
            "Another PyStemmer stemmed some of its words. They find their documents, but other "
            "forms of them may not. `termspace upgrade` or a rebuild ends that."
        ]
    return []
