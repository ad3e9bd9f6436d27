"""Which class was recognised for which."""

from collections import Counter

from artmi_engine import Evaluation, Prediction
from artmi_plugins.evaluators.alignment import GAP
from artmi_plugins.evaluators.htk import Aligning


class Confusions(Aligning):
    """Counts of aligned tokens. A deletion has no `predicted`, and an insertion no `reference`."""

    name = "confusions"

    def evaluate(self, prediction: Prediction) -> Evaluation:
        names = {GAP: None, **dict(enumerate(prediction.classes))}
        counts = Counter((said, heard) for _, said, heard in self.pairs(prediction).tolist())
        return Evaluation(
            table=[
                {"reference": names[said], "predicted": names[heard], "count": count}
                for (said, heard), count in sorted(counts.items())
            ]
        )
