"""Results that are a few columns of equal length, as DataFrames."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from termspace._base.arrays import Array
from termspace._base.extras import needs_extra

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Columnar(ABC):
    @abstractmethod
    def _columns(self) -> dict[str, Array]:
        """An array of objects holds strings."""

    def to_pandas(self) -> "pd.DataFrame":
        with needs_extra("pandas"):
            import pandas as pd

        return pd.DataFrame(self._columns())

    def to_polars(self) -> "pl.DataFrame":
        with needs_extra("polars"):
            import polars as pl

        return pl.DataFrame(
            {
                name: pl.Series(each.tolist(), dtype=pl.String) if each.dtype == object else each
                for name, each in self._columns().items()
            }
        )
