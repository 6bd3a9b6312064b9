from termspace.analysis._table import CharacterTable

class Scanner:
    def __init__(self, table: CharacterTable) -> None: ...
