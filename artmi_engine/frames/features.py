"""A speaker's features, each computed once and when it is first asked for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Floats, Integers, Mask
from artmi_engine.frames.blocks import (
    Transform,
    examples_of,
    extract_blocks,
    learns,
    learnt,
    require_rows,
    transformed,
)
from artmi_engine.frames.extraction import AT_EDGE, Extracted, MethodKey, method_key
from artmi_engine.frames.streams import Source
from artmi_engine.frames.timeline import Timeline
from artmi_engine.frames.views import Term
from artmi_engine.methods.protocols import Representation, running
from artmi_engine.parallel.threads import in_threads

BLOCK_FRAMES = 8192


class Features:
    """Features of the signals in `timeline`, which are measured or levelled."""

    def __init__(self, timeline: Timeline, jobs: int = 1) -> None:
        self.timeline, self._jobs = timeline, jobs
        self._fitting_rows: Mask = np.ones(len(timeline.time), bool)
        self._blocks: dict[tuple[Source, MethodKey], Extracted] = {}
        self._transforms: dict[tuple[Source, MethodKey], Transform] = {}

    def __call__(self, terms: Sequence[Term], rows: Integers) -> Floats:
        """(rows, features), as the caller's own copy."""
        self.compute(terms)
        blocks = [self._block(term).features for term in terms]
        edges = np.cumsum([0, *(block.shape[1] for block in blocks)])
        features = np.empty((len(rows), edges[-1]), np.float32)
        for first in range(0, len(rows), BLOCK_FRAMES):
            part = slice(first, first + BLOCK_FRAMES)
            for term, block, left, right in zip(terms, blocks, edges, edges[1:], strict=False):
                features[part, left:right] = block.take(rows[part] - term.lag, axis=0)
        owners = [(method_key(method), lag) for _, method, lag in terms]
        for owner, (_, method, _) in dict(zip(owners, terms, strict=True)).items():
            if type(method).finish is not Representation.finish:
                columns = np.repeat([own == owner for own in owners], [b.shape[1] for b in blocks])
                with running(method):
                    finished = np.asarray(method.finish(features[:, columns]))
                require_rows(method, "finish", finished, len(rows), int(columns.sum()))
                features[:, columns] = finished
        return features

    def width(self, term: Term) -> int:
        self.compute([term])
        return self._block(term).features.shape[1]

    def status(self, terms: Collection[Term]) -> NDArray[np.int8]:
        """For each frame, USABLE if all these terms have it, or else why one does not."""
        self.compute(terms)
        utterance = self.timeline.utterance
        status = np.zeros(len(utterance), np.int8)
        for term in terms:
            own = self._block(term).status
            if term.lag:
                earlier = np.arange(len(own)) - term.lag
                inside = utterance.take(earlier, mode="clip") == utterance
                inside &= (earlier >= 0) & (earlier < len(own))
                own = np.where(inside, own.take(earlier, mode="clip"), AT_EDGE)
            status = np.maximum(status, own)
        return status

    def fitted_on(self, rows: Integers) -> Features:
        """The same, with what representations learn, such as PCA, taken from these rows."""
        other = self.with_transforms([])
        other._fitting_rows = np.isin(np.arange(len(self._fitting_rows)), rows)
        return other

    def with_transforms(self, transforms: Iterable[tuple[Term, Transform]]) -> Features:
        """The same, with what representations learnt elsewhere."""
        other = Features(self.timeline, self._jobs)
        other._transforms = {term.key[:2]: transform for term, transform in transforms}
        other._blocks = {k: held for k, held in self._blocks.items() if k not in self._transforms}
        return other

    def transform(self, term: Term) -> Transform | None:
        return self._transforms.get(term.key[:2])

    def compute(self, terms: Iterable[Term]) -> None:
        """Many at a time are faster, and threads may then share them."""
        batches: dict[tuple[MethodKey, str], dict[Source, Representation]] = defaultdict(dict)
        for source, method, _ in terms:
            if (source, key := method_key(method)) not in self._blocks:
                batches[key, source.modality][source] = method

        in_threads(self._extract, list(batches.values()), 1, "Computing features")

    def _extract(self, batch: dict[Source, Representation]) -> None:
        method, sources, takes = next(iter(batch.values())), list(batch), self.timeline.takes
        keys = [(source, method_key(method)) for source in sources]
        unlearnt = [key for key in keys if learns(method) and key not in self._transforms]

        def learn(key: tuple[Source, MethodKey], raw: Extracted, among: Mask | bool) -> None:
            if (transform := learnt(raw, method, len(key[0].channels()), among)) is not None:
                self._transforms[key] = transform

        if unlearnt and method.windowed and sources[0].modality == "ema":
            own = [source for source, _ in unlearnt]
            examples = examples_of(takes, own, method, self._jobs, self._fitting_rows)
            for key, raw in zip(unlearnt, examples, strict=True):
                learn(key, raw, True)
            unlearnt = []
        known = [self._transforms.get(key) for key in keys]
        extracted = extract_blocks(takes, sources, method, self._jobs, known)
        blocks = dict(zip(keys, extracted, strict=True))
        for key in unlearnt:
            learn(key, blocks[key], self._fitting_rows)
            blocks[key] = transformed(blocks[key], method, self._transforms.get(key))
        self._blocks |= blocks
        for track in filter(None, (take.utterance.ema for take in takes)):
            track.release()

    def _block(self, term: Term) -> Extracted:
        return self._blocks[term.source, method_key(term.method)]
