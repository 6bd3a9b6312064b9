"""Text that comes from the operating system."""


def recovered(text: str) -> str:
    """Under an ASCII locale, Python leaves the UTF-8 of arguments and file names undecoded."""
    return text.encode(errors="surrogateescape").decode(errors="surrogateescape")
