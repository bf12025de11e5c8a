#pragma once

/* The widest build of csrc/simd that this processor runs: 0 portable, 1 AVX2, 2 AVX-512. */
int wl_instruction_level(void);
