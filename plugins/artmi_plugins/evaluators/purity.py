"""Purity."""

import numpy as np

from artmi_engine import Evaluation, Prediction
from artmi_plugins.evaluators.majority import OfClusters, named_counts


class Purity(OfClusters):
    """The share of frames with their cluster's majority phone: its mean and SD over samples."""

    name = "purity"

    def evaluate(self, prediction: Prediction) -> Evaluation:
        named = named_counts(prediction)
        each = np.trace(named, axis1=1, axis2=2) / named.sum(axis=(1, 2))
        spread = float(each.std(ddof=1)) if len(each) > 1 else None
        return Evaluation(figures={"purity": float(each.mean()), "purity_sd": spread})
