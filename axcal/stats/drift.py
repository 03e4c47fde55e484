"""Has a judge become worse on the very items that it was measured on?"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import poisson_binom


def fall_p_value(before: NDArray[np.bool_], after: NDArray[np.bool_]) -> float:
    """The chance of so large a fall from an unchanged judge, however noisy it is on each item.

    `before` says whether each item was judged right then; `after` has a column for each new run.
    If nothing changed, the old run is as likely as any other to be one of an item's right ones.
    That gives the old total an exact distribution, of which this is the mid-p upper tail.
    """
    old = poisson_binom((before + after.sum(axis=1)) / (1 + after.shape[1]))
    return float(old.sf(before.sum()) + old.pmf(before.sum()) / 2)
