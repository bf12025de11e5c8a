"""A full disk, the stated limits and too little memory, each under a real cap from the operating system."""

import json
import resource
import subprocess
import sys
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import toy

import wordlab
from wordlab import cache, registry

SIZED = ["skipgram", "cbow", "pv_dm", "pv_dbow", "glove", "ppmi_svd", "cooccurrence_svd", "coals", "lsa"]


@contextmanager
def disk_room(size):
    """No file may grow past `size` bytes."""
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def train(corpus, model="skipgram", epochs=3, monitor=wordlab.Monitor, **options):
    return wordlab.train(corpus, model, epochs=epochs, threads=1, subsample=0, monitors=[monitor()], **options)


@pytest.mark.parametrize("size", [0, 100, 3000, 20_000])
@pytest.mark.parametrize("stage", ["corpus", "counts"])
def test_a_full_disk_leaves_no_wrong_cache(stage, size, tmp_path, monkeypatch):
    path = tmp_path / "corpus.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in toy.documents()))
    corpus = wordlab.Corpus.build(path)
    model = registry.create("model", "glove", {"dim": 4, "memory_mb": 0.01})
    expected = train(corpus, model).words.vectors
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(cache.CacheError, match="Free some space"), disk_room(size):
        train(path if stage == "corpus" else corpus, model)
    assert not cache.entries()
    assert np.array_equal(train(path, model).words.vectors, expected)


@pytest.mark.parametrize("size", [0, 1000, 30_000])
@pytest.mark.parametrize("model", ["skipgram", "glove", "pv_dbow"])
def test_a_full_disk_keeps_the_checkpoint_and_the_earlier_model(model, size, tmp_path):
    class Interrupter(wordlab.Monitor):
        def on_epoch(self, *_):
            raise KeyboardInterrupt

    corpus = wordlab.Corpus.build(toy.sentences())
    earlier, expected = train(corpus, model, seed=2, output=tmp_path), train(corpus, model)
    with suppress(KeyboardInterrupt):
        train(corpus, model, monitor=Interrupter, output=tmp_path)
    [checkpoint] = (tmp_path / ".checkpoints").iterdir()
    content = checkpoint.read_bytes()
    with pytest.raises(KeyboardInterrupt), disk_room(size):
        train(corpus, model, monitor=Interrupter, output=tmp_path, resume=True)
    with pytest.raises(wordlab.WordlabError, match="nothing was replaced"), disk_room(size):
        train(corpus, model, output=tmp_path, resume=True)
    assert list(checkpoint.parent.iterdir()) == [checkpoint] and checkpoint.read_bytes() == content
    assert np.array_equal(wordlab.load(tmp_path).words.vectors, earlier.words.vectors)
    assert np.array_equal(train(corpus, model, output=tmp_path, resume=True).words.vectors, expected.words.vectors)


@pytest.mark.parametrize("name", SIZED)
def test_sizes_past_the_limits_are_refused(name):
    for option, limit in {"dim": 10_000}.items() | ({} if name == "lsa" else {"window": 1000}).items():
        assert getattr(registry.create("model", name, {option: limit}), option) == limit
        with pytest.raises(wordlab.WordlabError, match=f"model.{option}={limit + 1} is too large. Give {limit} or"):
            registry.create("model", name, {option: limit + 1})


CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import numpy as np, wordlab
from wordlab import registry

words = np.char.mod("w%d", np.random.default_rng(0).permutation(120_000) % 40_000)
corpus = wordlab.Corpus.build(words.reshape(-1, 4).tolist(), min_count=1, threads=1)
messages = {}
for name in sys.argv[1:]:
    try:
        wordlab.train(corpus, registry.create("model", name, {"dim": 10_000}), threads=1)
    except (wordlab.WordlabError, MemoryError) as error:
        messages[name] = str(error)
print(json.dumps(messages))
"""


@pytest.fixture(scope="module")
def refusals():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread's buffers would count against the cap
        return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, *SIZED]))


@pytest.mark.parametrize("name", SIZED)
def test_a_job_that_cannot_fit_is_refused_with_its_estimate(name, refusals):
    assert "GB of memory, and this process may use 1.0 GB. Lower model.dim" in refusals[name]
