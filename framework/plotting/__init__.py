"""Maps of words, as pictures or as a page to explore."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from wordlab.atomic import writing
from wordlab.errors import InputError
from wordlab.plotting.word_map import WordMap, choose_words
from wordlab.trained import Trained
from wordlab.vectors import Vectors

__all__ = ["WordMap", "plot"]

#: Each kind of file, and the most words that it shows. A page hides labels until they are zoomed in on.
MOST_WORDS = {".png": 2000, ".svg": 2000, ".html": 10_000}


def plot(
    vectors: Vectors | Trained,
    path: str | os.PathLike[str],
    words: Iterable[str] | None = None,
    top: int | None = None,
    method: str | None = None,
    *,
    neighbours: int = 10,
    arrows: Iterable[Sequence[str]] = (),
    seed: int = 1,
    title: str = "",
    font: str | os.PathLike[str] | None = None,
) -> WordMap:
    """Draws a map in a .png, .svg or .html file, and returns its words and their places.

    It shows each of `words` with its `neighbours`, the `arrows`, and the `top` most frequent words: 300 if nothing
    else is asked for. An arrow is a pair of words; three words a, b, c give a -> b and c -> the analogy's answer.
    `method` is "tsne" or "pca". The default is t-SNE, or PCA if there are arrows, since t-SNE bends directions.
    `font` is a font's name or file, for pictures; by default, installed fonts that have the characters are used.
    """
    target = Path(path).expanduser()
    if (kind := target.suffix.lower()) not in MOST_WORDS:
        raise InputError(f"The name {target} implies no kind of map. End it with {', '.join(MOST_WORDS)}.")
    vectors = vectors.words if isinstance(vectors, Trained) else vectors
    chosen = choose_words(vectors, words, top, neighbours, arrows)
    if len(chosen.groups) > MOST_WORDS[kind]:
        raise InputError(
            f"{len(chosen.groups):,} words are too many for a {kind} map. Ask for at most {MOST_WORDS['.png']:,} in "
            f"a picture, or {MOST_WORDS['.html']:,} in an .html page."
        )
    if kind == ".html":
        from wordlab.plotting.page import page

        word_map = chosen.project(vectors, method, seed)
        content = page(word_map, vectors, title)
    else:
        from wordlab.plotting.fonts import families_for
        from wordlab.plotting.picture import picture

        families = families_for([title, *chosen.groups], font)  # before the slow part
        word_map = chosen.project(vectors, method, seed)
        content = picture(word_map, kind[1:], title, families)
    with writing(target) as draft:
        draft.write_bytes(content)
    return word_map
