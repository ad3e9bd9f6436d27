"""A compact letter display: rows that share a letter do not differ significantly."""

import itertools
import string
from collections.abc import Callable, Sequence

from artmi_engine.arrays import Row

LETTERS_LEGEND = "Rows that share a letter do not differ significantly."
COMPARE_HINT = "--compare shows the tests."


def assign_letters(
    names: Sequence[str], comparisons: Sequence[Row], get_name: Callable[[Row, str], str]
) -> dict[str, str]:
    """Return the letters of each of the ranked `names` that takes part in `comparisons`.

    `get_name` gives the name of either side of a comparison, from the prefix of its columns.
    """
    pairs = [(frozenset(get_name(row, p) for p in ("", "other_")), row) for row in comparisons]
    ties = {pair for pair, row in pairs if not row["significant"]}
    tested = [name for name in dict.fromkeys(names) if any(name in pair for pair, _ in pairs)]
    cliques: list[set[str]] = []
    for pair in itertools.combinations_with_replacement(tested, 2):
        is_tie = pair[0] == pair[1] or frozenset(pair) in ties
        if is_tie and not any(clique >= set(pair) for clique in cliques):
            clique = set(pair)
            for name in tested:
                if all(frozenset([name, member]) in ties for member in clique):
                    clique.add(name)
            cliques.append(clique)
    symbols = string.ascii_lowercase
    letters = [f"{symbols[i % 26]}{i // 26 or ''}" for i in range(len(cliques))]
    return {
        name: "".join(x for x, clique in zip(letters, cliques, strict=True) if name in clique)
        for name in tested
    }
