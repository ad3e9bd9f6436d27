"""A few phones in 16 repeated texts: `python benchmarks/few_texts.py STEM_DIRECTORY`."""

import argparse
import itertools

import numpy as np
from joblib import Parallel, delayed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut

import artmi_engine as artmi

SPEAKERS, STREAMS = ("CXY", "DPM"), ("TM", "TT", "LL")
PHONE_SETS = ("s,ʂ,ɕ", "p,t,k", "i,y,u,a")
SEEDS = range(5)
PRIOR_MIXING_WEIGHT = 0.02


def score_lda(table):
    """Return the bits of scikit-learn's LDA, with one text left out at a time."""
    _, labels, counts = np.unique(table.label, return_inverse=True, return_counts=True)
    prior, posterior = counts / counts.sum(), np.zeros((len(labels), len(counts)))
    for train, test in LeaveOneGroupOut().split(labels, groups=table.group):
        model = LinearDiscriminantAnalysis().fit(table.features[train], labels[train])
        posterior[np.ix_(test, model.classes_)] = model.predict_proba(table.features[test])
    ratios = posterior[np.arange(len(labels)), labels] / prior[labels]
    return max(np.log2(PRIOR_MIXING_WEIGHT + (1 - PRIOR_MIXING_WEIGHT) * ratios).mean(), 0)


def rename_labels(table, rng):
    """Give each text its own random names for the labels, so that no other text predicts them."""
    names, labels = np.unique(table.label, return_inverse=True)
    renamings = rng.permuted(np.tile(names, (table.group.max() + 1, 1)), axis=1)
    return renamings[table.group, labels]


def permute_tokens(table, rng):
    """Permute the labels among each text's tokens. A text's own set of labels remains."""
    _, first_rows, tokens = np.unique(table.token, return_index=True, return_inverse=True)
    labels, groups = table.label[first_rows], table.group[first_rows]
    for group in np.unique(groups):
        labels[groups == group] = rng.permutation(labels[groups == group])
    return labels[tokens]


NULLS = {"Labels renamed in each text": rename_labels, "Tokens permuted in texts": permute_tokens}


def measure_question(directory, speaker, phones, stream):
    (table,) = artmi.frame_table(
        directory, speaker=speaker, where=f"phone={phones}", stream=stream, jobs=1
    )

    def estimate(labels, seed):
        return artmi.mutual_information(
            table.features, labels, groups=table.group, seed=seed, jobs=1
        )

    bits, rng = [estimate(table.label, seed).bits for seed in SEEDS], np.random.default_rng(0)
    nulls = [[estimate(draw(table, rng), seed) for seed in SEEDS] for draw in NULLS.values()]
    null_rows = [[(each.bits, each.ci_low > 0) for each in null] for null in nulls]
    return (np.mean(bits), np.ptp(bits), score_lda(table)), null_rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory")
    directory = parser.parse_args().directory
    questions = itertools.product(SPEAKERS, PHONE_SETS, STREAMS)
    results = Parallel(-1)(delayed(measure_question)(directory, *q) for q in questions)
    figures, nulls = zip(*results, strict=True)
    print("heldout: {:.3f} bits, range over seeds {:.3f}; LDA: {:.3f}".format(*np.mean(figures, 0)))
    for name, (bits, fraction) in zip(NULLS, np.mean(nulls, axis=(0, 2)), strict=True):
        print(f"{name}: {bits:.3f} bits, and {fraction:.1%} of the intervals above zero")


if __name__ == "__main__":
    main()
