"""Clusters named after their majority phone: what the evaluators of clustering share."""

import numpy as np

from artmi_engine import Evaluator, Integers, Prediction


class OfClusters(Evaluator):
    suits = "cluster"


def cluster_tables(prediction: Prediction) -> Integers:
    """(samples, clusters, phones): the frames of each phone in each cluster."""
    phones, clusters = len(prediction.classes), int(prediction.predicted.max()) + 1
    samples = int(prediction.groups.max()) + 1
    cells = (prediction.groups * clusters + prediction.predicted) * phones + prediction.reference
    return np.bincount(cells, minlength=samples * clusters * phones).reshape(samples, clusters, -1)


def named_counts(prediction: Prediction) -> Integers:
    """(samples, phones, phones): frames by their cluster's majority phone, and by their own.

    Several clusters may take one phone, and a phone may win none. A tie goes to the first phone.
    """
    counts = cluster_tables(prediction)
    samples, _, phones = counts.shape
    named = np.zeros((samples, phones, phones), np.intp)
    np.add.at(named, (np.arange(samples)[:, None], counts.argmax(axis=2)), counts)
    return named
