import pytest

from wordlab.corpus import blocks, files, phrases


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """An empty cache for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WORDLAB_CACHE", str(folder))
    return folder


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Puts the seams of pieces, blocks and runs inside characters, tokens and lines."""
    monkeypatch.setattr(files, "PIECE_BYTES", 37)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    monkeypatch.setattr(blocks, "_RUN_TOKENS", 5)
    monkeypatch.setattr(phrases, "_CHUNK_IDS", 23)


@pytest.fixture
def saved(tmp_path):
    """Writes a file and returns its path."""

    def save(content, name="text.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def lines_of():
    """Turns a corpus back into token lists."""

    def lines(corpus):
        tokens = [corpus.all_words[i] for i in corpus.ids]
        return [tokens[start:stop] for start, stop in zip(corpus.offsets, corpus.offsets[1:], strict=False)]

    return lines
