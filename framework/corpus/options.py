"""The options of the `corpus` group."""

from dataclasses import dataclass
from typing import ClassVar

from wordlab import registry
from wordlab.errors import InputError, did_you_mean
from wordlab.options import Options, option

DATASETS = ("demo", "imdb", "text8")
FORMATS = ("lines", "files", "csv", "tsv", "jsonl")
TOKENIZERS = ("whitespace", "words", "characters", "jieba")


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
        None, f"{', '.join(TOKENIZERS)} or a plugin's; by default whitespace, and words for the reviews"
    )
    dictionary: str | None = option(None, "A UTF-8 file of the user's own words, for jieba")
    format: str | None = option(None, "What a document is; by default a line, or a table's row", choices=FORMATS)
    text_column: str | None = option(None, "The table's column that holds the text")
    id_column: str | None = option(None, "The table's column that names the documents; by default they are numbered")
    phrases: int | bool = option(0, "Passes that each join pairs into phrases; true is 1", at_least=0, at_most=8)
    phrase_score: str = option("mikolov", "How pairs are scored", choices=("mikolov", "npmi"))
    phrase_threshold: float | None = option(None, "Join pairs that score higher; by default 10, and 0.5 for npmi")
    phrase_min_count: int = option(5, "Rarer pairs are never joined", at_least=1, at_most=2**62)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.phrases = int(self.phrases)
        self._check_threshold()
        if self.tokenizer not in (None, *TOKENIZERS):
            self._check_plugin(str(self.tokenizer))
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"corpus.encoding={self.encoding} is not a text encoding. "
                "Give one of Python's, such as utf-8, utf-16, gb18030 or cp1252."
            ) from None

    def _check_threshold(self) -> None:
        if (value := self.phrase_threshold) is None:
            return
        npmi = self.phrase_score == "npmi"
        if not (-1 <= value <= 1 if npmi else value > 0):
            due = "from -1 to 1" if npmi else "above 0"
            raise InputError(f"corpus.phrase_threshold={value} does not suit {self.phrase_score}. Give one {due}.")

    @staticmethod
    def _check_plugin(name: str) -> None:
        if name not in (known := [*TOKENIZERS, *registry.names("tokenizer")]):
            raise InputError(
                f"corpus.tokenizer={name} is unknown.{did_you_mean(name, known)} "
                f"Choose from {', '.join(known)}, or install the package that has it."
            )
