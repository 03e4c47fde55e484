"""The intervals of ppi_py and cje-eval, at their defaults, on the draws of `corrected.py`.

It runs in an environment of its own, and reads and prints JSON.
"""

import json
import logging
import sys
import warnings

import numpy as np
from cje import calibrated_mean_ci
from ppi_py import ppi_mean_ci


def ppi(good, judged, group, drawn):
    low, high = ppi_mean_ci(good[drawn], judged[drawn], np.delete(judged, drawn), alpha=0.05)
    return low.item(), high.item()


def cje(good, judged, group, drawn):
    labels = np.full(len(good), np.nan)
    labels[drawn] = good[drawn]
    return tuple(map(float, calibrated_mean_ci(judged, labels, cluster_ids=group).ci))


def main():
    warnings.simplefilter("ignore")
    logging.disable()
    found = {"ppi_py": [], "cje-eval": []}
    for good, judged, group, samples in json.load(sys.stdin):
        # Neither takes a skip, so it is a score halfway.
        release = np.array(good, float), np.nan_to_num(judged, nan=0.5), np.array(group)
        for name, method in zip(found, (ppi, cje), strict=True):
            found[name].append([method(*release, np.array(drawn)) for drawn in samples])
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
