"""Finds an installed WordNet and opens it with NLTK. Nothing is downloaded."""

import io
import os
import warnings
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from wordlab.errors import InputError

SYSTEM_FOLDER = "/usr/share/wordnet"  # of Debian's and Ubuntu's wordnet-base
REMEDY = (
    "Run `apt install wordnet-base` or `python -m nltk.downloader wordnet`, "
    "or set evaluator.database to the folder that holds WordNet's data.noun."
)


class _Reader(WordNetCorpusReader):
    """Needs only the files that every copy of WordNet has. Debian's lacks lexnames and index.sense."""

    def open(self, file: str) -> Any:
        if file == "lexnames":  # names for the two-digit topic numbers, which no measure uses
            return io.StringIO("".join(f"{number} topic{number} 0\n" for number in range(100)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """The map serves other languages, and would need NLTK's own copy of WordNet."""

    def get_version(self) -> str | None:
        return self._version

    @cached_property
    def _version(self) -> str | None:
        return super().get_version()  # NLTK would search a file again for each pair of nouns


def open_database(folder: str | None) -> WordNetCorpusReader:
    """The WordNet in `folder` or, failing that, in $WNSEARCHDIR, the system's folder or NLTK's data."""
    given = folder or os.environ.get("WNSEARCHDIR")
    path = Path(given or SYSTEM_FOLDER).expanduser().resolve()
    if (path / "data.noun").is_file():
        if str(path) not in nltk.data.path:
            nltk.data.path.append(str(path))  # NLTK reads only from folders that are registered here
        return _read(str(path))
    if given:
        raise InputError(f"There is no WordNet in {given}: it has no data.noun. {REMEDY}")
    for resource in "corpora/wordnet", "corpora/wordnet.zip/wordnet/":
        with suppress(LookupError):
            return _read(f"{nltk.data.find(resource)}/")
    raise InputError(f"WordNet's data is not installed. {REMEDY}")


@cache
def _read(root: str) -> WordNetCorpusReader:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            return _Reader(root, None)
    except (OSError, ValueError, StopIteration, WordNetError) as error:
        raise InputError(f"The WordNet in {root} is damaged or incomplete: {error}. {REMEDY}") from error
