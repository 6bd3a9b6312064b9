"""`termspace check`."""

import click

from termspace.cli import output, sources
from termspace.segments.verify import verify


@click.command()
@click.argument("path", metavar="INDEX")
def command(path: str) -> None:
    """Verify an index, and exit with 1 if it is damaged.

    Other commands check only the parts that they use. This one also decodes all postings and
    stored texts, and checks that no two documents have one id.

    \b
    Example:
      termspace check articles.idx && echo sound
    """
    index = sources.open_saved(path)
    verify(index.searcher().snapshot, path)
    output.write_line(f"{path} is sound: {output.counted(len(index), 'document')}")
    settings = index.searcher().settings
    if settings.analyzer.stemmer and not settings.keeps_words:
        output.write_line(
            "Its stems cannot be verified, as termspace 0.1.0 kept no words: under another "
            "PyStemmer, some may miss their documents. `termspace upgrade` or a rebuild ends that."
        )
    elif settings.other_stemmers:
        output.write_line(
            "Another PyStemmer stemmed some of its words. They find their documents, but other "
            "forms of them may not. `termspace upgrade` or a rebuild ends that."
        )
