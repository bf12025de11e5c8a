import numpy as np
import pytest

from wordlab.errors import InputError
from wordlab.kernels.vector_text import format_rows, parse_rows


def test_every_kind_of_float_reads_back_bit_for_bit():
    exponents = np.arange(255, dtype=np.uint32) << 23
    random = np.random.default_rng(0).integers(0, 0x7F800000, 50_000, np.uint32)
    tens = (10.0 ** np.arange(-45, 39)).astype(np.float32).view(np.uint32)
    bits = np.concatenate([exponents, exponents + 1, exponents + 0x7FFFFF, tens, tens - 1, random])
    values = np.concatenate([bits, bits | 0x80000000]).view(np.float32)[None]
    text = bytes(format_rows(b"key\n", values, " "))
    assert parse_rows(text, values.size, 1).rows.tobytes() == values.tobytes()
    assert np.float32([float(field) for field in text.split()[1:]]).tobytes() == values.tobytes()


def test_numbers_have_the_fewest_digits():
    values = np.random.default_rng(0).normal(size=(1, 2000)).astype(np.float32)
    values[0, :8] = [0, -0.0, 1, 100, 0.1, 1e-5, 1.5e20, 12345.5]
    assert bytes(format_rows(b"\n", values, " ")).decode().split() == [str(value) for value in values[0]]


def test_parsing_equals_pythons():
    fields = ["+1", "-.5", "5.", "1E3", "1e+03", "007", "0." + "0" * 30 + "1" * 30, "1" * 30, "1e-999999999999999",
              "0e999", "-8.269973595356034e-05", "1" + "0" * 400 + "e-400"]  # fmt: skip
    parsed = parse_rows(f"key {' '.join(fields)}\n".encode(), len(fields), 1)
    np.testing.assert_array_equal(parsed.rows[0], np.float32([float(field) for field in fields]))


@pytest.mark.parametrize("field", ["-", ".", "1e", "1e+", "e5", "1.2.3", "1-2", "0x10", "1_0", "nan", "1\x00"])
def test_parsing_stops_before_a_line_that_is_no_row(field):
    parsed = parse_rows(f"a 1 2\r\n\nb 3 {field}\n".encode(), 2, 5)
    assert (parsed.keys.tolist(), parsed.offset, parsed.lines) == ([[0, 1, 0]], 8, 2)


@pytest.mark.parametrize(
    "call",
    [
        lambda: parse_rows(b"a 1", 1, 1),
        lambda: parse_rows(b"a 1\n", 0, 1),
        lambda: format_rows(b"a\n", np.ones((2, 1), np.float32), " "),
        lambda: format_rows(b"a\n", np.ones((1, 1)), " "),
        lambda: format_rows(b"a\n", np.full((1, 1), np.inf, np.float32), " "),
    ],
)
def test_bad_arguments_never_reach_memory(call):
    with pytest.raises(InputError, match="Expected"):
        call()
