"""Names for the types used throughout."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]
CheckIn = Callable[[], None]  # called now and then during long work, and may raise to cancel it
