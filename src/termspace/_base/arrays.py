"""Names for the array types that pass between packages."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np

_Kind = TypeVar("_Kind", bound=np.generic)
# As numpy.typing has it, which is slow to import.
NDArray: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[_Kind]]

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]
Bits: TypeAlias = NDArray[np.uint16]  # one for each document, from the lowest up
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Numbers: TypeAlias = NDArray[np.uint32]
Scores: TypeAlias = NDArray[np.float32]
