import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from command_line import cli  # noqa: F401

from wordlab import Trained, Vectors, WordlabError
from wordlab.plugins.evaluators.wordnet import WordNet

nltk = pytest.importorskip("nltk", reason="needs the wordnet extra")
from wordlab.plugins.evaluators import wordnet_database  # noqa: E402

DEBIAN = Path(wordnet_database.SYSTEM_FOLDER)
real_data = pytest.mark.skipif(not (DEBIAN / "data.noun").exists(), reason="needs WordNet: apt install wordnet-base")
MODEL = Trained(Vectors(["car", "automobile", "dog", "cat"], [[1, 0], [0, 1], [1, 1], [1, 0.9]]))


@pytest.fixture(autouse=True)
def no_search_folder(monkeypatch):
    monkeypatch.delenv("WNSEARCHDIR", raising=False)


def evaluate(tmp_path, text, **options):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    return WordNet(path=tmp_path / "pairs.csv", **options).evaluate(MODEL)[0]


@real_data
def test_scores_coverage_and_the_model_on_shared_pairs(tmp_path):
    pairs = "car,automobile,10\ndog,cat,6\nGeese,goose,9\nice cream,dessert,8\nquickly,dog,1\nzzzq,cat,2\n"
    result = evaluate(tmp_path, pairs)
    np.testing.assert_allclose(result.items[:, 1], [1, 1 / 5, 1, 1 / 3, np.nan, np.nan])
    assert result.scores == {
        "spearman": pytest.approx(0.9487, abs=1e-4),
        "coverage": 4 / 6,
        "wordnet_on_shared/spearman": 1,
        "model_on_shared/spearman": -1,
        "model_on_shared/coverage": 2 / 6,
    }
    assert (result.name, result.protocol["wordnet"]) == ("wordnet/pairs", "3.0")


@real_data
def test_wu_palmer_and_leacock_chodorow(tmp_path):
    assert evaluate(tmp_path, "dog,cat,6\n", measure="wup").items[0, 1] == pytest.approx(6 / 7)
    assert evaluate(tmp_path, "eat,eat,6\n", measure="lch").items[0, 1] == pytest.approx(np.log(2 * 13))


@real_data
def test_no_covered_pair_is_undefined(tmp_path):
    scores = evaluate(tmp_path, "猫,狗,6\n红,蓝,3\n").scores
    assert (scores["spearman"], scores["coverage"]) == (None, 0)


@real_data
def test_command_line(cli):  # noqa: F811
    Path("vectors.txt").write_text("cat 1 0\ndog 1 1\n")
    done = cli("eval", "vectors.txt", "evaluator=wordnet", "evaluator.path=pairs.txt", "--json")
    assert json.loads(done.out)["wordnet/pairs"]["scores"]["coverage"] == 1


def test_nltks_zip_is_found(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    files = {f"{kind}.{part}": "" for kind in ("data", "index") for part in ("noun", "verb", "adj", "adv")}
    files |= {f"{part}.exc": "" for part in ("noun", "verb", "adj", "adv")}
    files |= {"index.noun": "cat n 1 0 1 0 00000000\n", "data.noun": "00000000 05 n 01 cat 0 000 | a pet\n"}
    with zipfile.ZipFile(tmp_path / "corpora/wordnet.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"wordnet/{name}", text)
    monkeypatch.setattr(wordnet_database, "SYSTEM_FOLDER", str(tmp_path / "absent"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert evaluate(tmp_path, "cat,cats,9\ncat,dog,5\n").scores["coverage"] == 0.5


def test_missing_data_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(wordnet_database, "SYSTEM_FOLDER", str(tmp_path))
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.raises(WordlabError, match=r"not installed.*apt install wordnet-base"):
        WordNet().check()
    with pytest.raises(WordlabError, match=r"has no data\.noun"):
        WordNet(database=tmp_path).check()
    (tmp_path / "data.noun").touch()
    with pytest.raises(WordlabError, match="damaged or incomplete"):
        WordNet(database=tmp_path).check()


def test_missing_library_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, wordnet_database.__name__)
    monkeypatch.setitem(sys.modules, "nltk.data", None)
    with pytest.raises(WordlabError, match=r"pip install '\.\[wordnet\]'"):
        WordNet().check()
