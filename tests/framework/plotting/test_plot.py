import json
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from command_line import cli  # noqa: F401
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.image import imread
from toy import neighbour_purity

from wordlab import Vectors
from wordlab.errors import InputError, UnknownWordError
from wordlab.plotting import picture, plot
from wordlab.vectors import OneHotVectors

ODD = ["<b>", "$x$", "$\\nope$", "</script><script>alert(1)</script>", "<!--", "a&amp;b", "--", "{{data}}"]


@pytest.fixture
def topics():
    """Four tight groups of eight words."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(4, 1, 20)) + 0.2 * rng.normal(size=(4, 8, 20))
    return Vectors([f"{topic}{i}" for topic in "abcd" for i in range(8)], matrix.reshape(32, 20))


def named(keys):
    return Vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 5)))


@pytest.fixture
def system_fonts(monkeypatch):
    """The files of the system's fonts: none, until a test adds one."""
    installed, manager = [], font_manager.fontManager
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    own = [entry for entry in manager.ttflist if entry.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(manager, "ttflist", own)
    return installed


@pytest.fixture
def chinese_font(tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((500, 900)), pen.lineTo((900, 0)), pen.closePath()
    font, glyphs = FontBuilder(1000), dict.fromkeys([".notdef", "sign"], pen.glyph())
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, "中国"), "sign"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    font.setupOS2(), font.setupPost(), font.save(tmp_path / "triangles.ttf")
    return str(tmp_path / "triangles.ttf")


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_near_words_are_drawn_near_each_other(topics, tmp_path, method):
    drawn = plot(topics, tmp_path / "map.html", method=method)
    lifted = np.column_stack([drawn.points, np.full(32, 100 * np.abs(drawn.points).max())])  # cosines rank by distance
    assert neighbour_purity(lifted, [word[0] for word in drawn.words]) == 1
    plot(topics, tmp_path / "again.html", method=method)
    assert (tmp_path / "map.html").read_bytes() == (tmp_path / "again.html").read_bytes()


def test_given_words_bring_their_neighbours_in_their_colour(topics, tmp_path):
    drawn = plot(topics, tmp_path / "new folder" / "map.png", ["c1", "b2"], top=2, neighbours=3, method="pca")
    assert drawn.words[:2] == ["c1", "b2"] and drawn.words[-2:] == ["a0", "a1"] and len(drawn.words) == 10
    assert len(set(zip((word[0] for word in drawn.words), drawn.colours, strict=True))) == len(set(drawn.colours)) == 3
    assert imread(tmp_path / "new folder" / "map.png").min() < 0.5


def test_an_analogys_arrows_are_parallel(tmp_path):
    matrix = [[1, 1, 3], [1, -1, 3], [-1, 1, 3], [-1, -1, 3], [0, 0, -1]]
    vectors = Vectors(["man", "woman", "king", "queen", "cat"], matrix)
    drawn = plot(vectors, tmp_path / "map.svg", arrows=[("man", "woman", "king")])
    assert [(drawn.words[a], drawn.words[b]) for a, b in drawn.arrows] == [("man", "woman"), ("king", "queen")]
    first, second = (drawn.points[b] - drawn.points[a] for a, b in drawn.arrows)
    assert first == pytest.approx(second, abs=1e-6) and first @ first > 0.1


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (3, 2), (4, 1), (5, 2)])
@pytest.mark.parametrize("value", [0, 1])
def test_few_or_equal_vectors(tmp_path, shape, value):
    drawn = plot(Vectors("abcde"[: shape[0]], np.full(shape, value)), tmp_path / "map.html")
    assert drawn.points.shape == (shape[0], 2) and np.isfinite(drawn.points).all()


def test_a_page_holds_words_only_as_data(tmp_path):
    plot(named(ODD), tmp_path / "map.html", method="pca", title="</title>")
    page = (tmp_path / "map.html").read_text("utf-8")
    data = json.loads(re.search(r'application/json">([^<]*)</script>', page)[1])
    assert data["words"] == ODD and data["title"] == "</title>"
    assert not re.search(r"innerHTML|https?:|src=", page)


def test_a_picture_shows_words_as_typed_whatever_the_users_settings(tmp_path):
    with matplotlib.rc_context({"text.usetex": True}):
        plot(named(ODD), tmp_path / "map.svg", method="pca")
    tags = {element.tag.split("}")[1] for element in ElementTree.parse(tmp_path / "map.svg").iter()}
    assert not tags & {"b", "script"}
    dollars = re.search(r"<!-- \$x\$ -->(.*?)</g>", (tmp_path / "map.svg").read_text(), re.DOTALL)[1]
    assert dollars.count("<use ") == 3  # as a formula it would be one glyph


def test_labels_keep_apart(tmp_path):
    drawn = plot(
        Vectors(["one", "two", "six", "ten"], [[1, 0], [1, 0], [0, 1], [0, 1]]), tmp_path / "m.html", method="pca"
    )
    boxes = [label.get_window_extent() for label in picture._figure(drawn, "").axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 4


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
def test_chinese_labels_render_or_the_error_names_a_font(tmp_path, system_fonts, chinese_font):
    vectors = named(["中国", "china"])
    with pytest.raises(InputError, match=r"'中' of '中国'.*Noto Sans CJK.*fonts-noto-cjk"):
        plot(vectors, tmp_path / "map.svg")
    assert not (tmp_path / "map.svg").exists()
    system_fonts.append(chinese_font)
    plot(vectors, tmp_path / "map.svg")
    assert "#Triangles-" in (tmp_path / "map.svg").read_text("utf-8")


def test_a_font_of_the_users(tmp_path, system_fonts, chinese_font):
    plot(named(["中国"]), tmp_path / "map.svg", font=chinese_font)
    assert "#Triangles-" in (tmp_path / "map.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "map.jpg"}, r"\.png, \.svg, \.html"),
        ({"method": "umap"}, "tsne, pca"),
        ({"top": 0}, "no words"),
        ({"top": -1}, "top=-1"),
        ({"arrows": ["a0", "a1"]}, "not an arrow"),
        ({"words": [("a0", "a1")]}, "not a word"),
        ({"words": ["a00"]}, "Did you mean 'a0'"),
        ({"font": "No Such"}, "no font 'No Such'"),
        ({"font": __file__}, "as a font"),
        ({"vectors": OneHotVectors("abc")}, "equally far"),
        ({"vectors": named(list(map(str, range(2001)))), "top": 5000}, "2,001 words are too many"),
    ],
)
def test_bad_arguments_are_explained(topics, tmp_path, monkeypatch, system_fonts, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((InputError, UnknownWordError), match=message):
        plot(**{"vectors": topics, "path": "map.png"} | options)


def test_the_command(cli, topics):  # noqa: F811
    topics.write("v.bin")
    command = ("plot", "v.bin", "map.html", "a0", "-n", "2", "b0", "--arrow", "c0", "d0")
    assert "PCA of 8 words" in cli(*command).err and "c0" in Path("map.html").read_text()
    assert cli(*command).status == 1 and cli(*command, "--force").status == 0
