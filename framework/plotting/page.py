"""A map as one HTML file that needs no network."""

import json
from importlib.resources import files

from wordlab.plotting.word_map import WordMap
from wordlab.vectors import Vectors

HOVER_NEIGHBOURS = 5


def page(word_map: WordMap, vectors: Vectors, title: str) -> bytes:
    nearest = vectors.most_similar_batch(word_map.words, HOVER_NEIGHBOURS)
    data = {
        "title": title,
        "caption": word_map.caption,
        "words": word_map.words,
        "points": word_map.points.round(6).tolist(),
        "colours": word_map.colours,
        "named": word_map.named,
        "arrows": word_map.arrows,
        "nearest": [[(word, round(cosine, 3)) for word, cosine in near] for near in nearest],
    }
    # Without a < no word can end the script element. The page's script inserts words only as text.
    embedded = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    template = files("wordlab.plotting").joinpath("page.html").read_text("utf-8")
    return template.replace("{{data}}", embedded).encode("utf-8", "backslashreplace")
