"""The contract of a predictive model. A subclass only says which rows predict which words."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from wordlab.contracts import Model, Objective
from wordlab.corpus import Corpus
from wordlab.errors import InputError, PairingError
from wordlab.kernels.plan import MAX_DIM, MAX_WINDOW, Layout
from wordlab.options import option
from wordlab.predictive.fitting import Fit
from wordlab.predictive.objective import PredictiveObjective
from wordlab.trained import Trained
from wordlab.training import final
from wordlab.training.job import Job, Learned
from wordlab.vectors.subwords import Ngrams

_SPARED_COUNT = 100  # by default no word with fewer occurrences is subsampled, however small the text


@dataclass
class PredictiveModel(Model):
    """A model that the engine trains, with any `PredictiveObjective`."""

    objective_family: ClassVar[type[Objective]] = PredictiveObjective
    default_objective: ClassVar[str] = "negative_sampling"
    train_defaults: ClassVar[dict[str, Any]] = {"epochs": 15, "lr": 0.025}
    usual_subsample: ClassVar[float] = 1e-4
    continues: ClassVar[bool] = True

    dim: int = option(100, "length of each vector", at_least=1, at_most=MAX_DIM)
    window: int = option(5, "most context words on each side", at_least=1, at_most=MAX_WINDOW)
    dynamic_window: bool = option(True, "give each word a reach from 1 to window, so that near words count more")
    vectors: str = option("auto", "which weights become the word vectors", choices=("auto", *final.CHOICES))
    center: bool | None = option(None, "subtract the mean word vector; default: if vectors=auto chooses a sum")
    tied: bool = option(False, "one vector a word, as both input and output")

    @abstractmethod
    def layout(self) -> Layout:
        """Which rows make a hidden row, and which words it predicts."""

    def ngrams(self) -> Ngrams | None:
        """The character n-grams that words are made of, if they are."""
        return None

    def corpus_defaults(self, corpus: Corpus) -> dict[str, Any]:
        return {"subsample": min(max(self.usual_subsample, _SPARED_COUNT / int(corpus.counts.sum())), 1.0)}

    def check(self, objective: Objective | None) -> None:
        super().check(objective)
        needs_outputs = "tied=true" if self.tied else f"vectors={self.vectors}"
        if (self.tied or self.vectors not in ("auto", "input")) and not self.has_output_vectors(objective):
            why = "are concatenated" if self.layout().slots > 1 else f"of {type(objective).__name__} are not words"
            raise PairingError(f"model.{needs_outputs} has no meaning here: the output rows {why}. Leave it unset.")
        if not self.layout().trains_words and (self.tied or self.vectors not in ("auto", "output")):
            raise PairingError(
                f"model.{needs_outputs} has no meaning here: {type(self).__name__} trains no input vectors for words "
                "with these settings. Leave it unset."
            )
        if self.ngrams() and (self.tied or self.vectors == "output"):
            raise PairingError(f"model.{needs_outputs} does not go with subwords, which are inputs. Leave one unset.")

    def check_start(self, start: Trained) -> None:
        if (dim := start.words.vector_size) != self.dim:
            raise InputError(f"The start has {dim} dimensions, and model.dim={self.dim}. Set model.dim={dim}.")
        if not self.layout().trains_words and "outputs" not in start.weights:
            raise InputError("With these settings no word vector is an input. Set model.train_words=true to use them.")

    def has_output_vectors(self, objective: Objective | None) -> bool:
        return isinstance(objective, PredictiveObjective) and objective.rows_are_words and self.layout().slots == 1

    def fit(self, job: Job) -> Learned:
        return Fit(self, job).run()


@dataclass
class WordModel(PredictiveModel):
    """A predictive model of words alone, which can make them of character n-grams."""

    subwords: bool = option(False, "add hashed character n-grams, which give unseen words a vector")
    min_n: int = option(3, "characters in the shortest n-gram", at_least=1, at_most=32)
    max_n: int = option(6, "characters in the longest", at_least=1, at_most=32)
    buckets: int = option(2_000_000, "hash values; only those in use take memory", at_least=1, at_most=2**31 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_n > self.max_n:
            raise InputError(f"model.min_n={self.min_n} is above model.max_n={self.max_n}. Change one of them.")

    def ngrams(self) -> Ngrams | None:
        return Ngrams(self.min_n, self.max_n, self.buckets) if self.subwords else None
