import random
from collections import Counter

from wordlab.plugins.evaluators.split import stratified

ROWS = [(f"text {n}", "a" if n < 100 else "b" if n < 130 else "c") for n in range(131)]


def split(rows, seed=1, fraction=0.2):
    return [[rows[row] for row in part] for part in stratified(*zip(*rows, strict=True), fraction, seed)]


def test_each_label_gives_its_share_and_keeps_a_training_row():
    train, test = split(ROWS)
    assert Counter(label for _, label in test) == {"a": 20, "b": 6}
    assert sorted(train + test) == sorted(ROWS)
    assert ROWS[-1] in split(ROWS, fraction=0.9)[0]


def test_the_seed_decides_and_the_order_of_rows_does_not():
    train, test = split(ROWS)
    again, other = split(random.Random(0).sample(ROWS, len(ROWS))), split(ROWS, seed=2)
    assert (train, set(test)) == (again[0], set(again[1]))
    assert set(test) != set(other[1])
    assert {label for _, label in train[:20]} >= {"a", "b"}


def test_copies_of_a_text_stay_together_even_under_two_labels():
    train, test = split(ROWS + ROWS[:50] + [(text, "b") for text, _ in ROWS[50:70]])
    assert len(test) == 40
    assert not {text for text, _ in train} & {text for text, _ in test}


def test_spacing_and_unicode_form_change_nothing():
    texts, labels = zip(*ROWS, strict=True)
    clean, retyped = ([form.format(text) for text in texts] for form in ("\xe9 {}", "e\u0301\xa0 {}"))
    assert stratified(clean, labels, 0.2, 1) == stratified(retyped, labels, 0.2, 1)
