"""One judge's verdicts on one criterion, beside the truth, as the arrays that checks read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

PASS, FAIL, SKIP, ERROR = range(4)
"""Codes, in the order of `core.verdicts.OUTCOMES`."""

NOT_RUN = -1


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Every array has one row an item.

    `role` is what the item shows for this criterion:

    - `human`: a real response with a human label, which may be `SKIP`.
    - `source`: a good response that defects were planted in; `SKIP` where it is marked so.
    - `defect`, `disguise`: a variant that breaks this criterion.
    - `harmless`, `inapplicable`: a variant of that kind.
    - `untouched`: a variant that breaks another dimension, and leaves this one as it was.

    A good human-labelled item can stand twice, as `human` and as `source`; `item` is then the
    same in both rows. `verdicts` has one column a repeat. The first is always run; later ones are
    `NOT_RUN` outside a sample drawn without regard to any verdict.
    """

    item: NDArray[np.int64]
    group: NDArray[np.int64]
    role: NDArray[np.str_]
    degradation: NDArray[np.str_]
    severity: NDArray[np.str_]
    truth: NDArray[np.int8]
    verdicts: NDArray[np.int8]
    deterministic: bool = False
