"""Predicted classes as scores."""

import hashlib
import json

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, f1_score

from wordlab.contracts import Evaluation
from wordlab.plugins.evaluators.labelled_data import Split


def evaluation(name: str, split: Split, predicted: np.ndarray, scores: dict, protocol: dict) -> Evaluation:
    """Adds to the given scores and protocol. An item is 1 if its test text was classified rightly, and else 0."""
    truth = split.test.classes
    right = predicted == truth
    interval = binomtest(int(right.sum()), len(right)).proportion_ci(0.95, "wilson")
    measured = {
        "accuracy": float(right.mean()),
        "accuracy_low": float(interval.low),
        "accuracy_high": float(interval.high),
        "macro_f1": float(f1_score(truth, predicted, average="macro")),
    }
    contents = [split.labels, *([part.texts, part.classes.tolist()] for part in (split.train, split.test))]
    record = {
        "items": len(truth),
        "checksum": hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:16],
        "rows": dict(split.rows),
        "test_texts_also_in_train": sum(map(set(split.train.texts).__contains__, split.test.texts)),
        "labels": split.labels,
        "confusion": confusion_matrix(truth, predicted, labels=range(len(split.labels))).tolist(),
    }
    return Evaluation(name, measured | scores, "accuracy", protocol | record, right.astype(np.float64))


def gain(result: Evaluation, baseline: Evaluation) -> dict[str, float | None]:
    """The difference in accuracy on the same texts, with its 95% interval (Agresti and Min 2005)."""
    assert result.items is not None and baseline.items is not None
    differences = result.items - baseline.items
    size = len(differences) + 2  # half an observation more in each of the four cells
    centre = differences.sum() / size
    margin = 1.96 * np.sqrt(((np.abs(differences).sum() + 1) / size - centre**2) / size)
    low, high = np.clip([centre - margin, centre + margin], -1, 1).tolist()
    return {"gain": float(differences.mean()), "gain_low": low, "gain_high": high}
