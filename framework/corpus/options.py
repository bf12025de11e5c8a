"""The options of the `corpus` group."""

from dataclasses import dataclass
from typing import ClassVar

from wordlab.errors import InputError
from wordlab.options import Options, option

DATASETS = ("demo", "text8")
TOKENIZERS = ("whitespace", "words", "characters")


@dataclass
class CorpusOptions(Options):
    """Which text to read, how to split it, and which words to keep."""

    group: ClassVar[str] = "corpus"

    path: str | None = option(None, "A text file, plain or compressed; a folder; a glob; or - for stdin")
    dataset: str | None = option(None, "A ready corpus, used if there is no path", choices=DATASETS)
    min_count: int = option(5, "Drop words that occur less often", at_least=0)
    max_vocab: int | None = option(None, "Keep at most this many words, the most frequent", at_least=2)
    encoding: str = option("utf-8", "The encoding of the files")
    tokenizer: str | None = option(
        None, "How lines are split; by default whitespace, and words for the demo", choices=TOKENIZERS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"corpus.encoding={self.encoding} is not a text encoding. "
                "Give one of Python's, such as utf-8, utf-16, gb18030 or cp1252."
            ) from None
