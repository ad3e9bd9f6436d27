"""Precision and recall of clusters, by phone and by kind of phone."""

from artmi_engine import Evaluation, Integers, Prediction
from artmi_plugins.evaluators.majority import OfClusters, named_counts


def _scores(summed: Integers, phones: list[int]) -> dict[str, float | None]:
    right, claimed = int(summed[phones, phones].sum()), int(summed[phones].sum())
    recall = right / int(summed[:, phones].sum())
    return {"precision": right / claimed if claimed else None, "recall": recall}


class PhoneScores(OfClusters):
    """For each phone: precision and recall of the clusters it won, and how often it won none."""

    name = "phone_scores"

    def evaluate(self, prediction: Prediction) -> Evaluation:
        named = named_counts(prediction)
        summed, without = named.sum(axis=0), (named.sum(axis=2) == 0).sum(axis=0).tolist()
        return Evaluation(
            figures={"phones_without_cluster": sum(without) / len(named)},
            table=[
                {
                    "phone": name,
                    "group": prediction.kinds.get(name),
                    **_scores(summed, [phone]),
                    "won_no_cluster": without[phone],
                }
                for phone, name in enumerate(prediction.classes)
            ],
        )


class GroupScores(OfClusters):
    """Precision and recall over the plosives, fricatives, sonorants and vowels.

    A frame is right only in a cluster of its own phone, not in one of its group.
    """

    name = "group_scores"

    def evaluate(self, prediction: Prediction) -> Evaluation:
        summed = named_counts(prediction).sum(axis=0)
        kinds = [prediction.kinds.get(name) for name in prediction.classes]
        members = {g: [i for i, kind in enumerate(kinds) if kind == g] for g in filter(None, kinds)}
        return Evaluation(
            table=[
                {"group": group, "phones": len(phones), **_scores(summed, phones)}
                for group, phones in sorted(members.items())
            ]
        )
