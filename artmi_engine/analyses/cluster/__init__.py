"""Whether phones can be found without labels."""

from functools import partial
from typing import Self

from artmi_engine import Engine, Speaker, Tables, TooLittleData, UsageError
from artmi_engine.analyses.cluster.experiment import Clustering
from artmi_engine.analyses.cluster.presenter import ClusterPresenter
from artmi_engine.analyses.cluster.sampling import LEAST_FRAMES, Sampling
from artmi_engine.analysis.information import BY_PHONE, EVALUATOR
from artmi_engine.analysis.keeping import KeepingAnalysis
from artmi_engine.data.phonology.factors import Factors
from artmi_engine.frames.views import Request
from artmi_engine.methods.options import FRAMES, option
from artmi_engine.methods.protocols import Evaluator, Modality, Preprocessor, Quantizer
from artmi_engine.stats.evaluation import Evaluators

PAPERS_REPRESENTATIONS: dict[Modality, str] = {"ema": "position", "audio": "envelope"}
EVALUATORS = ("purity", "agreement", "phone_scores", "group_scores", "cluster_counts")
SAMPLING = "Sampling"


class Cluster(KeepingAnalysis):
    """Cluster frames without their labels, and see how well the clusters match phones.

    There is a row for each speaker and stream, with the `purity` of clusters of single frames,
    after Duran et al. For a speaker without labels, or with `segments`, the result's `segments`
    holds the found segments, which `save` writes as TextGrids.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=12)
    >>> (row,) = artmi.cluster(corpus, stream="ema", samples=2).rows
    >>> row["purity"] > row["chance"]
    True
    """

    name = "cluster"
    presenter = ClusterPresenter
    needs_labels = False

    with_time_mfcc: bool = option(False, "Add the same on time and mfcc features.")
    quantizer: Quantizer = option("bisecting", "What clusters the frames.")
    clusters: int | None = option(None, "Default: one a phone.", metavar="K", ge=2)
    equal_weight: bool = option(True, "Give EMA and audio equal variance.", opposite="raw_weight")
    audio_weight: float = option(
        1.0, "The audio's variance as a multiple of EMA's.", metavar="TIMES", ge=1e-4, le=10_000
    )
    segments: bool = option(False, "Write the found segments, even if there are labels.")
    evaluator: list[Evaluator] = EVALUATOR
    by_phone: bool = BY_PHONE
    phones: list[str] = option(
        [], "Only these, as in --phones k,p,a.", metavar="LIST", panel=SAMPLING, commas=True
    )
    frames_per_phone: int | None = option(
        None, "Default: up to 330.", panel=SAMPLING, ge=LEAST_FRAMES
    )
    samples: int = option(10, "Samples for each speaker.", panel=SAMPLING, ge=1, le=1000)
    hop_ms: float = option(4.0, "Frame step.", metavar="MS", panel=FRAMES, ge=1, le=1000)

    _clustering: Clustering
    _requests: list[Request]

    def prepare(self, engine: Engine) -> Self:
        if self.audio_weight != 1 and not self.equal_weight:
            raise UsageError("give --audio-weight or --raw-weight, not both")
        if self.clusters and "clusters" not in type(self.quantizer).model_fields:
            raise UsageError("--clusters takes a quantizer with the option clusters")
        self.prepare_to_keep(engine, self.quantizer)
        self._clustering = Clustering(
            self.quantizer,
            self.clusters,
            Sampling(self.phones, self.frames_per_phone, self.samples),
            Evaluators(engine, self.name, EVALUATORS, self.evaluator),
            Factors(["manner"], self.phone_set),
            self.audio_weight if self.equal_weight else None,
            self.seed,
        )
        request = partial(Request, engine, self.stream, usual="modalities")
        self._requests = [request(self.rep, defaults=PAPERS_REPRESENTATIONS)]
        self._requests += [request([])] * self.with_time_mfcc
        steps = self.preprocess
        if all(step.name != "lowpass" for step in steps):
            steps = [engine.create(Preprocessor, "lowpass"), *steps]
        return self.model_copy(update={"preprocess": steps})

    def requests(self, engine: Engine) -> list[Request]:
        return self._requests

    def analyse(self, speaker: Speaker) -> list[Tables]:
        each = (view for request in self._requests for view in speaker.views(request))
        views = list({(view.stream.name, view.key): view for view in each}.values())
        clustering, quantizer = self._clustering, self.quantizer
        if labelled := any(speaker.speech.tiers):
            answers, used = clustering.score(speaker, views)
        else:
            unset = type(quantizer).model_fields.keys() - quantizer.model_fields_set
            if "clusters" in unset and not self.clusters:
                raise TooLittleData(
                    "no labels to count the phones by; say how many to look for with --clusters K"
                )
            used = clustering.sized(None)
        if self.save_model or self.segments or not labelled:
            clusters = clustering.fit(speaker, views, used)
            if self.save_model:
                self.keep(speaker, *clusters.to_keep())
            if self.segments or not labelled:
                rows, speaker.segments = clusters.segmented()
                answers = answers if labelled else [{"results": rows}]
        speaker.methods += [used, *clustering.evaluators.methods]
        return answers
