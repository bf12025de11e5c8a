"""The contracts of models that start from the co-occurrence counts."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordlab.contracts import Model
from wordlab.counting.cooccurrences import Cooccurrences
from wordlab.counting.options import CountOptions
from wordlab.kernels.plan import MAX_DIM
from wordlab.options import option
from wordlab.training.job import Job, Learned

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass
class SizedModel(Model):
    """Puts `dim` first among a model's options."""

    dim: int = option(100, "length of each vector", at_least=1, at_most=MAX_DIM)


@dataclass
class Decomposing(SizedModel):
    """The options of a truncated SVD."""

    singular_exponent: float = option(0.5, "the power of the singular values in word vectors", at_least=0, at_most=2)
    iterations: int = option(5, "power iterations of the randomised SVD; more is more exact", at_least=0, at_most=1000)


@dataclass
class CountModel(CountOptions, SizedModel):
    """A model with the counter's options."""

    def count(self, job: Job) -> Cooccurrences:
        assert job.settings.threads
        if job.settings.subsample:
            job.monitor.on_note(f"{type(self).__name__} counts every token, so train.subsample has no effect")
        return Cooccurrences.from_options(job.corpus, self, job.settings.threads, job.monitor.on_note)


@dataclass
class SVDModel(Decomposing, CountModel):
    """Word vectors U S^singular_exponent, from the truncated SVD of a matrix that a subclass makes of the counts."""

    @abstractmethod
    def associations(self, counts: csr_array, threads: int) -> csr_array:
        """The float32 matrix to decompose, with a row for each word."""

    def fit(self, job: Job) -> Learned:
        from wordlab.counting.svd import check_rank, decompose

        assert job.settings.threads
        check_rank(self.dim, (len(job.corpus.words),) * 2, "words", "contexts")
        matrix = self.associations(self.count(job).matrix, job.settings.threads)
        check_rank(self.dim, matrix.shape, "words", "contexts")
        svd = decompose(job, matrix, self.dim, self.iterations)
        return Learned(svd.rows * svd.powers(self.singular_exponent - 1), {"singular_values": svd.values})
