"""The engine that trains every predictive model; csrc/simd/engine.h describes it."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from wordlab.errors import InputError
from wordlab.kernels import plan
from wordlab.kernels.native import pointer, scalar, simd
from wordlab.kernels.plan import CLoss, Layout, Pace, Targets, Text, Weights
from wordlab.kernels.step import Step

_MOST_CELLS = 2**30  # in one step, whose lists are indexed by int32


class Engine:
    """Trains `weights` in place on spans of `text`. Several threads may call `run` at once.

    `loss` is None for the logistic loss, a `CLoss`, or a function that trains on a `Step` and returns its loss.
    """

    def __init__(
        self,
        text: Text,
        layout: Layout,
        weights: Weights,
        targets: Targets,
        loss: CLoss | Callable[[Step], float] | None,
        pace: Pace,
    ) -> None:
        self._module, self._local = simd(), threading.local()
        self._layout, self._weights, self._targets = layout, weights, targets
        self._python_loss = loss if callable(loss) else None
        self._fields = {
            **_text_fields(text),
            **_layout_fields(layout, self._module.lib),
            **_weight_fields(weights, layout, text, targets),
            **_target_fields(targets, len(text.keep)),
            **_loss_fields(loss),
            **asdict(pace),
        }  # also keeps every array alive
        _check_pace(self._fields, len(weights.outputs))
        self._plan = self._module.ffi.new("wl_plan *", self._fields)

    def stop(self) -> None:
        """Makes every running and later call of `run` return early."""
        self._plan.stop = 1

    def run(self, spans: np.ndarray, watch: Callable[[Step], None] | None = None) -> tuple[float, int]:
        """Trains on an array of `plan.SPAN`; returns the summed loss and the number of examples.

        `watch` sees each step before it is trained.
        """
        ffi, lib, worker = self._module.ffi, self._module.lib, self._worker()
        if spans.dtype != plan.SPAN or spans.ndim != 1:
            raise InputError(f"Spans must be a row of wordlab.kernels.plan.SPAN, found {spans.dtype}.")
        borrowed = ffi.from_buffer("wl_span[]", spans.copy())
        state = lib.wl_begin(worker, borrowed, len(spans))
        if self._python_loss is None and watch is None:
            status = lib.wl_run(worker)
        else:
            while (status := lib.wl_next(worker)) == lib.WL_STEP_READY:
                with Step(self._module, self._plan, worker, state, self._weights, self._targets) as step:
                    if watch:
                        watch(step)
                    if self._python_loss:
                        state.loss += float(self._python_loss(step))
                    else:
                        lib.wl_learn(worker)
                lib.wl_apply(worker)
        if status == lib.WL_BAD_SPAN:
            raise InputError("A span lies outside the text, or is longer than the engine was told to expect.")
        return state.loss, state.examples

    def _worker(self) -> Any:
        if not hasattr(self._local, "worker"):
            worker = self._module.lib.wl_worker_new(self._plan)
            if not worker:
                raise MemoryError("No memory is left for a training thread's scratch space.")
            self._local.worker = self._module.ffi.gc(worker, self._module.lib.wl_worker_free)
        return self._local.worker


def _text_fields(text: Text) -> dict[str, Any]:
    starts = np.array(text.offsets)  # what C trusts is copied before it is checked, so that it cannot change later
    ids, offsets = pointer(text.ids, np.uint32), pointer(starts, np.int64)
    plan.check_starts(starts, len(text.ids))
    if not 0 < len(text.keep) < 2**31:
        raise InputError(f"The vocabulary must have 1 to {2**31 - 1} words, found {len(text.keep)}.")
    # Only frequent words are subsampled, so the table stops after them and stays in the cache.
    sampled = int(np.flatnonzero(text.keep < 1).max(initial=-1)) + 1
    keep = (np.append(text.keep[:sampled], 1).clip(0, 1) * 2**31).astype(np.uint32)
    return {
        "ids": ids,
        "offsets": offsets,
        "lines": len(starts) - 1,
        "vocabulary": len(text.keep),
        "keep": pointer(keep, np.uint32),
        "sampled": sampled,
    }


def _layout_fields(layout: Layout, lib: Any) -> dict[str, Any]:
    if not 1 <= layout.window <= plan.MAX_WINDOW:
        raise InputError(f"The window must be 1 to {plan.MAX_WINDOW}, found {layout.window}.")
    if layout.combine not in ("mean", "sum", "concatenate"):
        raise InputError(f"Rows combine by mean, sum or concatenate, found {layout.combine!r}.")
    if layout.slots > 1 and (layout.word_to_window or layout.document_to_words):
        raise InputError("Only a window that predicts its word can be concatenated.")
    return {
        "tasks": lib.WL_WORD_TO_WINDOW * bool(layout.word_to_window)
        + lib.WL_WINDOW_TO_WORD * bool(layout.window_to_word)
        + lib.WL_DOCUMENT_TO_WORDS * bool(layout.document_to_words),
        "window": layout.window,
        "dynamic_window": layout.dynamic_window and layout.slots == 1,
        "preceding_only": bool(layout.preceding_only),
        "document_in_window": bool(layout.document_in_window),
        "average": layout.combine == "mean",
        "divide_gradient": layout.combine == "mean" and layout.exact_gradient,
        "slots": layout.slots,
    }


def _weight_fields(weights: Weights, layout: Layout, text: Text, targets: Targets) -> dict[str, Any]:
    inputs, words = weights.inputs, len(text.keep)
    if not 1 <= inputs.dim <= min(inputs.stride, plan.MAX_DIM) or inputs.stride % 16:
        raise InputError(f"dim must be 1 to {plan.MAX_DIM}, found {inputs.dim}.")
    if len(inputs) < words + (layout.slots > 1) or len(weights.outputs) < targets.rows:
        raise InputError("A weight table has fewer rows than the vocabulary or the objective needs.")
    fields = {
        "dim": inputs.dim,
        "stride": inputs.stride,
        "inputs": pointer(inputs.padded, np.float32, (None, inputs.stride), writable=True),
        "input_rows": len(inputs),
        "outputs": pointer(weights.outputs.padded, np.float32, (None, layout.slots * inputs.stride), writable=True),
        "frozen_outputs": weights.frozen_outputs,
        "most_subwords": 1,
    }
    if layout.documents:
        if weights.documents is None:
            raise InputError("This layout needs a table of document rows.")
        shape = (len(text.offsets) - 1, inputs.stride)
        fields["documents"] = pointer(weights.documents.padded, np.float32, shape, writable=True)
    if weights.frozen_inputs is not None:
        fields["frozen_inputs"] = pointer(weights.frozen_inputs.astype(np.uint8), np.uint8, (len(inputs),))
    if weights.subwords:
        if layout.slots > 1:
            raise InputError("Rows made of subwords cannot be concatenated.")
        subwords = weights.subwords.copy()
        fields["subword_starts"] = pointer(subwords.starts, np.int64)
        fields["subword_rows"] = pointer(subwords.rows, np.uint32)
        fields["most_subwords"] = subwords.longest(words, len(inputs))
    return fields


def _target_fields(targets: Targets, words: int) -> dict[str, Any]:
    if not 0 <= targets.negatives <= plan.MAX_NEGATIVES:
        raise InputError(f"An objective draws 0 to {plan.MAX_NEGATIVES} negatives, found {targets.negatives}.")
    if not (1 if targets.own else words) <= targets.rows < 2**31:
        raise InputError(f"An output table of {targets.rows} rows does not suit {words} words.")
    fields: dict[str, Any] = {"most_own": 1, "negatives": targets.negatives}
    if targets.own:
        own = targets.own.copy()
        fields["own_starts"] = pointer(own.starts, np.int64)
        fields["most_own"] = own.longest(words, targets.rows)
        packed = np.zeros(len(own.rows) + 16, np.uint32)
        packed[:-16] = own.rows
        if targets.labels is not None:
            packed[:-16] |= (targets.labels == 0).astype(np.uint32) << 31
        fields["own_rows"] = pointer(packed, np.uint32)
    if targets.negatives:
        fields |= {"noise": targets.sampler.table, "noise_size": len(targets.sampler)}
    return fields


def _loss_fields(loss: CLoss | Callable[[Step], float] | None) -> dict[str, Any]:
    fields: dict[str, Any] = {"targets": not callable(loss)}
    if isinstance(loss, CLoss):
        if loss.abi_version != plan.ABI_VERSION:
            raise InputError(
                f"This objective was built against version {loss.abi_version} of wordlab_objective.h, and wordlab "
                f"has version {plan.ABI_VERSION}. Rebuild it with the header in wordlab/kernels/include."
            )
        ffi = scalar().ffi
        if not isinstance(loss.function, ffi.CData):
            raise InputError("CLoss.function must be a CFFI pointer to a C function.")
        fields["loss"] = ffi.cast("void *", loss.function)
        if loss.state is not None:
            fields["loss_state"] = pointer(loss.state, np.float32)
    return fields


def _check_pace(fields: dict[str, Any], output_rows: int) -> None:
    counts = ("longest_span", "step_rows", "noise_sharing", "noise_lifetime", "row_words", "merge_steps")
    if not all(1 <= fields[name] <= 2**24 for name in counts) or not 0 <= fields["private_rows"] <= output_rows:
        raise InputError("The engine's pace is out of range.")
    if not 0 <= fields["noise_pool"] <= 2**24:
        raise InputError("The engine's pool of noise words is out of range.")
    one_window = fields["step_rows"] == fields["targets"] == fields["tasks"] == 1  # WL_WORD_TO_WINDOW alone
    if fields["by_target"] and (
        not one_window or fields.keys() & {"loss", "subword_starts"} or fields["frozen_outputs"]
    ):
        raise InputError("Only plain skip-gram under the logistic loss, a window at a time, can go by target.")
    each = max(fields["most_own"] + fields["negatives"], fields["most_subwords"])
    if (fields["row_words" if fields["by_target"] else "step_rows"] + 2) * (
        max(2 * fields["window"], fields["row_words"]) + 1
    ) * each > _MOST_CELLS:
        raise InputError("One step would score too many rows. Lower the window or the number of target rows.")
