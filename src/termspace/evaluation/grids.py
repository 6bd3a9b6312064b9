"""Grids of weightings."""

import math
from collections.abc import Iterable
from decimal import Decimal, DecimalException
from itertools import product
from typing import Any

from termspace._base.batches import iterate
from termspace.weighting import Weighting, resolve
from termspace.weighting.names import parse_value, split_settings, with_parameters

MAX_POINTS = 100_000


def grid(weighting: Weighting | str, /, **parameters: Iterable[Any]) -> list[Weighting]:
    """A weighting at every combination of some parameters' values.

    In a name, values are listed with slashes or as start:stop:step, so that
    `grid("bm25:k1=0.9/1.2,b=0:1:0.5")` is `grid("bm25", k1=[0.9, 1.2], b=[0, 0.5, 1])`.
    """
    axes = {}
    if isinstance(weighting, str) and ":" in weighting:
        weighting, settings = weighting.split(":", 1)
        axes = parse_axes(settings)
    axes |= {name: list(iterate(name, values)) for name, values in parameters.items()}
    size = math.prod(map(len, axes.values()))
    if not 1 <= size <= MAX_POINTS:
        raise ValueError(f"a grid must have from 1 to {MAX_POINTS:,} points, not {size:,}")
    model, points = resolve(weighting), product(*axes.values())
    return [with_parameters(model, dict(zip(axes, point, strict=True))) for point in points]


def parse_axes(settings: str) -> dict[str, list[Any]]:
    return {
        name: _steps(text) if ":" in text else list(map(parse_value, text.split("/")))
        for name, text in split_settings(settings).items()
    }


def _steps(text: str) -> list[float]:
    try:
        start, stop, step = map(Decimal, text.split(":"))  # so that 0.1 + 0.2 is 0.3
        if step > 0 and 0 <= (count := (stop - start) // step) < MAX_POINTS and stop >= start:
            return [float(start + number * step) for number in range(int(count) + 1)]
    except (ValueError, DecimalException):
        pass
    raise ValueError(
        f"{text!r} is not a range: write start:stop:step, rising, as in 0:1:0.1, "
        f"with at most {MAX_POINTS:,} points"
    )
