"""Cluster × phone counts."""

import numpy as np

from artmi_engine import Evaluation, Prediction
from artmi_plugins.evaluators.majority import OfClusters, named_counts


class ClusterCounts(OfClusters):
    """Frames of each phone in the clusters that each phone won, summed over the samples."""

    name = "cluster_counts"

    def evaluate(self, prediction: Prediction) -> Evaluation:
        summed, names = named_counts(prediction).sum(axis=0), prediction.classes
        return Evaluation(
            table=[
                {
                    "cluster": names[winner],
                    "phone": names[phone],
                    "count": int(summed[winner, phone]),
                }
                for winner, phone in np.argwhere(summed)
            ]
        )
