"""Names for the arrays that carry samples. Unknown is NaN in all of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
# A place or velocity on the ground is x + iy: length is `abs`, heading `angle`, rotation a product.
Points = NDArray[np.complexfloating[Any, Any]]

NOWHERE = complex(np.nan, np.nan)
