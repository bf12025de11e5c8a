"""Which words a map shows, and where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wordlab.errors import InputError
from wordlab.vectors import OneHotVectors, Vectors
from wordlab.vectors.queries import checked_count

METHODS = {"tsne": "t-SNE", "pca": "PCA"}
TOP = 300
PERPLEXITY = 30  # t-SNE's number of effective neighbours, where there are enough words
PLAIN = "#3d4a57"
COLOURS = ("#1f66b0", "#c8490c", "#1c7d3c", "#9340b5", "#c2236b", "#087f8c", "#8a6500", "#5558d6", "#8c4a3c", "#5c7a00")


@dataclass
class WordMap:
    words: list[str]  # those asked for by name come first
    points: np.ndarray  # (words, 2)
    colours: list[str]
    named: int  # how many words were asked for by name
    arrows: list[tuple[int, int]]  # places in `words`
    method: str

    @property
    def caption(self) -> str:
        return f"{METHODS[self.method]} of {len(self.words):,} word{'s' * (len(self.words) > 1)}"


@dataclass
class Choice:
    groups: dict[str, int | None]  # each word, and the number of the given word or arrow that brought it in
    named: int
    arrows: list[tuple[str, str]]

    def project(self, vectors: Vectors, method: str | None, seed: int) -> WordMap:
        """Places the words by their directions, so that near on the map means a high cosine."""
        method = method or ("pca" if self.arrows else "tsne")
        if method not in METHODS:
            raise InputError(f"The method {method!r} is unknown. Choose from {', '.join(METHODS)}.")
        words, seed = list(self.groups), checked_count("seed", seed) % 2**32
        if len(words) <= 3:
            method = "pca"  # three points lie in a plane already
        units = vectors.unit_vectors(words)
        return WordMap(
            words,
            _pca(units) if method == "pca" else _tsne(units, seed),
            [PLAIN if group is None else COLOURS[group % len(COLOURS)] for group in self.groups.values()],
            self.named,
            [(words.index(tail), words.index(head)) for tail, head in self.arrows],
            method,
        )


def choose_words(
    vectors: Vectors, words: Iterable[str] | None, top: int | None, neighbours: int, arrows: Iterable[Sequence[str]]
) -> Choice:
    if isinstance(vectors, OneHotVectors):
        raise InputError("One-hot vectors are all equally far apart, so a map of them is noise. Plot another model.")
    given = [words] if isinstance(words, str) else list(dict.fromkeys(() if words is None else words))
    if odd := [word for word in given if not isinstance(word, str)]:
        raise InputError(f"{odd[0]!r} is not a word. Give a list of words, and pairs of them as arrows.")
    pairs = [pair for arrow in arrows for pair in _pairs(vectors, arrow)]
    groups: dict[str, int | None] = {word: number for number, word in enumerate(given)}
    for number, pair in enumerate(pairs, len(given)):
        groups |= {word: number for word in pair if word not in groups}
    named = len(groups)
    found = vectors.most_similar_batch(given, checked_count("neighbours", neighbours))
    # A word that is near several of the given ones joins the nearest.
    for _, number, word in sorted((-cosine, i, word) for i, near in enumerate(found) for word, cosine in near):
        groups.setdefault(word, number)
    if top is None:
        top = 0 if groups else TOP
    groups |= {word: None for word in vectors.index_to_key[: checked_count("top", top)] if word not in groups}
    if not groups:
        raise InputError("There are no words to draw. Give some words, or a top of 1 or more.")
    return Choice(groups, named, pairs)


def _pairs(vectors: Vectors, arrow: Sequence[str]) -> list[tuple[str, str]]:
    match arrow:
        case [str(a), str(b)]:
            return [(a, b)]
        case [str(a), str(b), str(c)]:
            return [(a, b), *((c, d) for d, _ in vectors.most_similar([b, c], [a], topn=1))]
    raise InputError(f"{arrow!r} is not an arrow. Give a list such as [('man', 'woman'), ('king', 'queen')].")


def _pca(units: np.ndarray) -> np.ndarray:
    centred = units - units.mean(axis=0, dtype=np.float64)
    points = centred @ np.linalg.svd(centred, full_matrices=False).Vh[:2].T
    points *= np.where(points[0] > 0, -1, 1)  # an axis's sign is arbitrary, and would differ between machines
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def _tsne(units: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    # scikit-learn's own PCA start fails on one dimension and on equal vectors.
    start = _pca(units)
    start = 1e-4 * start / (start[:, 0].std() or 1) + np.random.default_rng(seed).normal(0, 1e-5, start.shape)
    perplexity = min(PERPLEXITY, (len(units) - 1) / 3)
    padded = np.pad(units, [(0, 0), (0, max(0, 2 - units.shape[1]))])
    with threadpool_limits(1):  # more threads gain little, change the map, and crawl on a busy machine
        return TSNE(perplexity=perplexity, init=start, random_state=seed).fit_transform(padded).astype(np.float64)
