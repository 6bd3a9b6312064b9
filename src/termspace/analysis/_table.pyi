from termspace.analysis.rules import Rules

class CharacterTable:
    def __init__(self, rules: Rules, is_joined: bool, is_code: bool) -> None: ...
