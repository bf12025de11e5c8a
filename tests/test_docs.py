"""Runs the code in the manual, on tiny files with the names that the pages use.

A page's `python` blocks share their names, and each line of its `sh` blocks must be a `wordlab` command that
succeeds. A block after the line `<!-- not run -->` is passed over.
"""

import random
import re
import shlex
from pathlib import Path

import pytest
from command_line import cli, store  # noqa: F401

DOCS = Path(__file__).parents[1] / "docs"
PAGES = ["chinese.md", "evaluation.md", "format.md", "from-gensim.md", "predictive-models.md", "vectors.md"]
BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(words, separator=" "):
    rng = random.Random(0)
    return "".join(separator.join(rng.choices(words.split(","), k=8)) + "\n" for _ in range(100))


CHINESE = "中国,经济,持续,发展,北京,上海,城市,人民"
FILES = {
    "corpus.txt": text("the,of,king,queen,man,woman,france,paris,italy,rome,new york"),
    "more.txt": text("the,king,queen,prince,princess"),
    "pairs.csv": "word1,word2,score\nking,queen,8.6\nking,rome,2.1\nman,woman,8.3\n",
    "questions.txt": ": capitals\nfrance paris italy rome\n",
    "语料.txt": text(CHINESE),
    "原文.txt": text(CHINESE, ""),
    "词典.txt": "持续发展\n",
    "相似度.txt": "北京 上海 8.5\n北京 经济 2\n中国 人民 6\n",
}


@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs(page, cli, store, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.options.uri)
    for name, content in FILES.items():
        Path(name).write_text(content, encoding="utf-8")
    source, names = (DOCS / page).read_text("utf-8"), {}
    blocks = list(BLOCK.finditer(source))
    assert blocks
    for block in blocks:
        language, code = block.groups()
        if language == "python":
            lines_before = source.count("\n", 0, block.start(2))  # so that a traceback points into the page
            exec(compile("\n" * lines_before + code, DOCS / page, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if command := shlex.split(line, comments=True):
                assert command[0] == "wordlab", line
                result = cli(*command[1:])
                assert result.status == 0, f"{line}\n{result.err}"
