"""The one-hot baseline: word i has a 1 in column i and 0 elsewhere.

    cos(v, w) = 1 if v is w, and 0 otherwise

So every other word ties as a neighbour: analogies score chance, and a benchmark of pairs of different words has
no correlation. Averaged over a text, the vectors are its bag of words.
"""

from dataclasses import dataclass

from wordlab.contracts import Model
from wordlab.training.job import Job, Learned
from wordlab.vectors import OneHotVectors


@dataclass
class OneHot(Model):
    """Each word is its own dimension: the floor for comparisons."""

    def fit(self, job: Job) -> Learned:
        return Learned(OneHotVectors(job.corpus.words))
