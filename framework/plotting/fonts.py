"""Finds installed fonts that have a picture's characters."""

import logging
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.font_manager import FontProperties, fontManager

from wordlab.cli.output import printable
from wordlab.errors import InputError

DEFAULT = "DejaVu Sans"  # comes with matplotlib


@contextmanager
def any_weight() -> Iterator[None]:
    """Keeps matplotlib from logging each family that has no regular weight, as many Chinese ones have not."""
    logger = logging.getLogger(font_manager.__name__)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


@any_weight()
def families_for(labels: list[str], font: str | os.PathLike[str] | None) -> list[str]:
    """Font families that together show every label: the user's, the default, and then whichever are needed."""
    families = [DEFAULT] if font is None else [_family(os.fspath(font)), DEFAULT]
    missing = {c for c in printable("".join(labels)) if unicodedata.category(c) != "Cf"}  # those take no space
    for family in families:
        missing -= _covered(family, missing)
    covered = {family: _covered(family, missing) for family in _installed()} if missing else {}
    while missing:
        best = max(covered, key=lambda family: len(covered[family] & missing), default=None)
        if best is None or not covered[best] & missing:
            raise _no_font(labels, missing)
        families.append(best)
        missing -= covered[best]
    return families


def _family(font: str) -> str:
    if (file := Path(font).expanduser()).is_file():
        try:
            fontManager.addfont(file)
        except (RuntimeError, OSError) as error:
            raise InputError(f"Cannot use {file} as a font: {error}. Give a .ttf, .otf or .ttc file.") from None
        return font_manager.get_font(file).family_name
    if font != DEFAULT and font not in (installed := _installed()):
        raise InputError(f"There is no font {font!r}. Give a font file, or one of: {', '.join(installed[:20])}.")
    return font


def _installed() -> list[str]:
    """The system's families, those for simplified Chinese and without serifs first."""
    # matplotlib lists fonts once, in a cache, and would miss the one that the user has just been told to install.
    for file in set(font_manager.findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(RuntimeError, OSError):  # such as a bitmap font
            fontManager.addfont(file)
    # matplotlib's own are for formulas, and one of them has a placeholder box for every character.
    names = {entry.name for entry in fontManager.ttflist if not entry.fname.startswith(get_data_path())}
    return sorted(names, key=lambda name: (" SC" not in name, "Sans" not in name, name))


def _covered(family: str, characters: set[str]) -> set[str]:
    with suppress(RuntimeError, OSError, ValueError):  # the font was removed after matplotlib listed it
        file = fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
        face = font_manager.get_font(file)
        return {character for character in characters if face.get_char_index(ord(character))}
    return set()


def _no_font(labels: list[str], missing: set[str]) -> InputError:
    label = next(label for label in labels if missing.intersection(label))
    character = min(missing.intersection(label))
    if unicodedata.category(character) == "So":
        font, package = "Symbola", "fonts-symbola"
    elif unicodedata.east_asian_width(character) in "WF":
        font, package = "Noto Sans CJK", "fonts-noto-cjk"
    else:
        font, package = "Noto Sans", "fonts-noto-core"
    return InputError(
        f"No installed font has the character {character!r} of {label!r}. Install {font} (on Debian and Ubuntu: "
        f"apt install {package}), give a font file as the option font, or write an .html map, which uses the "
        "browser's fonts."
    )
