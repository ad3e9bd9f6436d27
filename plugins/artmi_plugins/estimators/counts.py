"""The information in a table of codes against labels."""

from artmi_engine import Context, Estimator, Floats, Sample, option, quantize
from artmi_plugins.estimators.tables import pointwise_bits
from artmi_plugins.scaling import Standardiser


class Counts(Estimator):
    """Silva et al.'s recipe: quantize the frames, then count codes against labels.

    It scores the frames that it was fitted on, so it finds information in noise, and coarse
    cells lose some that is there. Read it beside its floor.
    """

    name = "counts"
    phrase = "the count table of codes against labels"
    uses_quantizer = True

    standardise: bool = option(True, "Give each feature unit variance first, since units differ")

    def encode(self, features: Floats, context: Context) -> Floats:
        assert context.quantizer is not None
        features = Standardiser.fit(features, unit_variance=self.standardise)(features, features)
        return quantize(context.quantizer, features, context.seed)[:, None].astype("f4")

    def score(self, sample: Sample, context: Context) -> Floats:
        return pointwise_bits(sample.features[:, 0].astype(int), sample.labels)
