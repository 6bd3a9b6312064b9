from termspace.indexing.settings import Settings

PAIR_WEIGHT: float
NO_WORDS: str

class Wording:
    has_words: bool
    fields: list[str]
    def __init__(self, settings: Settings) -> None: ...
    def field_number(self, name: str) -> int: ...
