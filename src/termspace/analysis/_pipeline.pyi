from termspace.analysis.refiner import Refiner
from termspace.analysis.tokens import Tokenizer

class Pipeline:
    def __init__(
        self,
        refiner: Refiner,
        tokenizer: Tokenizer | None,
        ngrams: tuple[int, int],
        char_ngrams: tuple[int, int] | None,
    ) -> None: ...
    def terms(self, text: str) -> list[str]: ...
    def spans(self, text: str) -> list[tuple[str, int, int]]: ...
