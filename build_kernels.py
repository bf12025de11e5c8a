"""CFFI builders for the C kernels; setup.py runs them.

csrc/scalar is compiled once. csrc/simd is compiled once for each instruction set, and
`wordlab.kernels` picks one at run time. A header that has a .c file of the same name is that
file's interface to Python, so it holds only declarations that CFFI can parse.
"""

import os
import re
from pathlib import Path

from cffi import FFI

PUBLIC_HEADERS = "framework/kernels/include"  # inside the package, so that plugins can copy them
# No -ffast-math: it would remove the checks for NaN.
FLAGS = ["-O3", "-std=gnu11", "-ffp-contract=fast", "-fno-math-errno", "-fno-wrapv", "-g0", "-Wall"]
EXTRA_FLAGS = os.environ.get("WORDLAB_BUILD_FLAGS", "").split()  # unlike CFLAGS, these come last and so prevail


def builder(name: str, folder: str, flags: list[str]) -> FFI:
    """One extension module, `wordlab.kernels._<name>`, from every C file in csrc/<folder>."""
    sources = sorted(Path("csrc", folder).glob("*.c"))
    interfaces = [header for source in sources if (header := source.with_suffix(".h")).exists()]
    ffi = FFI()
    for header in interfaces:
        ffi.cdef(re.sub(r"^#.*$", "", header.read_text(encoding="utf-8"), flags=re.MULTILINE))
    ffi.set_source(
        f"wordlab.kernels._{name}",
        "\n".join(f'#include "{folder}/{header.name}"' for header in interfaces),
        sources=[str(source) for source in sources],
        depends=sorted(str(path) for root in ("csrc", PUBLIC_HEADERS) for path in Path(root).rglob("*.[ch]")),
        include_dirs=["csrc", PUBLIC_HEADERS],
        libraries=["m"],
        extra_compile_args=FLAGS + flags + EXTRA_FLAGS,
        extra_link_args=EXTRA_FLAGS,
    )
    return ffi


def scalar() -> FFI:
    return builder("scalar", "scalar", [])


def portable() -> FFI:
    return builder("portable", "simd", [])


def avx2() -> FFI:
    return builder("avx2", "simd", ["-mavx2", "-mfma"])


def avx512() -> FFI:
    return builder("avx512", "simd", ["-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx2", "-mfma"])
