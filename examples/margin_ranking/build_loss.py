"""Compiles loss.c into wordlab_margin_ranking._loss. setup.py runs this."""

from cffi import FFI

ffi = FFI()
ffi.cdef("""
    #define WL_ABI_VERSION ...
    typedef ... wl_tile;
    float tile_loss(const wl_tile *tile, const float *state);
""")
ffi.set_source(
    "wordlab_margin_ranking._loss",
    '#include "loss.c"',
    include_dirs=["."],
    depends=["loss.c", "wordlab_objective.h"],
    libraries=["m"],
    # No -ffast-math: wordlab tells that training has diverged by a NaN in the loss.
    extra_compile_args=["-O3", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"],
)
