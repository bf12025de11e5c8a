import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from wordlab.corpus import Corpus, datasets
from wordlab.errors import InputError


def test_demo_has_a_line_for_each_review_and_no_markup():
    corpus = Corpus.build(dataset="demo")
    assert (corpus.offsets.size - 1, corpus.words[0], corpus.options.tokenizer) == (33_530, "the", "words")
    assert [corpus.all_words[i] for i in corpus.ids[:6]] == ["i", "rented", "i", "am", "curious", "yellow"]
    assert "br" not in corpus.words[:10_000]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves a small text8.zip on loopback."""
    path = tmp_path / "text8.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("text8", " anarchism originated as" * 5)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(datasets, "TEXT8_URL", f"http://127.0.0.1:{server.server_port}/text8.zip")
        monkeypatch.setattr(datasets, "TEXT8_SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
        yield path
        server.shutdown()


def test_text8_is_downloaded_once(mirror, lines_of):
    assert lines_of(Corpus.build(dataset="text8")) == [["anarchism", "originated", "as"] * 5]
    mirror.unlink()
    assert Corpus.build(dataset="text8", tokenizer="characters").words[0] == "a"


def test_a_bad_download_is_explained_and_not_kept(mirror):
    good = mirror.read_bytes()
    mirror.write_bytes(b"<html>Sign in</html>")
    with pytest.raises(InputError, match=r"wrong checksum.*corpus\.path"):
        Corpus.build(dataset="text8")
    mirror.unlink()
    with pytest.raises(InputError, match=r"Cannot download text8 .*HTTPError"):
        Corpus.build(dataset="text8")
    mirror.write_bytes(good)
    assert Corpus.build(dataset="text8").ids.size == 15


def test_the_labelled_reviews_are_those_of_imdb():
    reviews = datasets.demo_documents()
    assert reviews.labels == ["negative"] * 12_500 + ["positive"] * 12_500
    assert next(datasets.imdb()).decode() == reviews.texts[0] + "\n" and "<br />" not in reviews.texts[0]
