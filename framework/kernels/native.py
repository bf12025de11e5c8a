"""Loads the compiled modules and lends NumPy arrays to them."""

import os
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from wordlab.errors import InputError

_C_TYPES = {
    np.dtype(np.float32): "float",
    np.dtype(np.float64): "double",
    np.dtype(np.uint8): "uint8_t",
    np.dtype(np.int32): "int32_t",
    np.dtype(np.uint32): "uint32_t",
    np.dtype(np.int64): "int64_t",
    np.dtype(np.uint64): "uint64_t",
}


@cache
def scalar() -> Any:
    """The module built from csrc/scalar, with its `ffi` and `lib`."""
    return import_module("wordlab.kernels._scalar")


def instruction_sets() -> list[str]:
    """The builds of csrc/simd that this processor runs, slowest first."""
    return ["portable", "avx2", "avx512"][: scalar().lib.wl_instruction_level() + 1]


def instruction_set() -> str:
    """The build in use: the fastest, unless WORDLAB_ISA names another."""
    usable = instruction_sets()
    name = os.environ.get("WORDLAB_ISA") or usable[-1]
    if name not in usable:
        raise InputError(f"WORDLAB_ISA={name} does not run here. Unset it or choose from {', '.join(usable)}.")
    return name


def simd() -> Any:
    """The module built from csrc/simd for the instruction set in use, with its `ffi` and `lib`."""
    return import_module(f"wordlab.kernels._{instruction_set()}")


def pointer(array: np.ndarray, dtype: type, shape: tuple[int | None, ...] = (None,), *, writable: bool = False) -> Any:
    """A C view of `array`, for any kernel module. The view keeps the array alive; a struct field does not.

    `None` in `shape` accepts any length.
    """
    if type(array) not in (np.ndarray, np.memmap):  # a masked array would hide some values from the range checks
        raise InputError(f"Expected a plain array, found {type(array).__name__}. Convert it with np.asarray.")
    if array.dtype != dtype:
        raise InputError(f"Expected an array of {np.dtype(dtype)}, found {array.dtype}. Convert it with astype.")
    if array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape, strict=True)):
        raise InputError(f"Expected an array of shape {shape}, found {array.shape}.")
    if not (array.flags.c_contiguous and array.flags.aligned) or (writable and not array.flags.writeable):
        raise InputError(f"Expected a contiguous{', writable' * writable} array. Pass a copy.")
    return scalar().ffi.from_buffer(f"{_C_TYPES[array.dtype]}[]", array)


def check_ids(ids: np.ndarray, limit: int, what: str) -> None:
    """Refuses ids outside [0, limit)."""
    ids = np.asarray(ids)
    if ids.size and not (ids.min() >= 0 and ids.max() < limit):
        raise InputError(f"{what} must lie in 0..{limit - 1}, found {ids.min()}..{ids.max()}.")
