"""`--show-text`, for the commands that compare documents."""

from collections.abc import Sequence
from typing import Any

import click

from termspace._base.arrays import Array
from termspace.cli.options import Decorator
from termspace.index import Index

texts_flag: Decorator = click.option(
    "--show-text", "texts", is_flag=True, help="Give the documents' texts beside their ids."
)


def require_texts(index: Index, name: str) -> None:
    if not index.store:
        raise ValueError(
            f"cannot show the {name}: the index does not keep its texts; "
            "index again without --no-store"
        )


def texts_of(index: Index, ids: Array | Sequence[Any]) -> list[Any]:
    require_texts(index, "text")
    numbering = index.searcher().numbering
    return numbering.texts(numbering.find(ids))
