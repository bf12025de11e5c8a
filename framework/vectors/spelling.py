"""The message for a key that has no vector."""

from collections.abc import Mapping
from typing import Any

from wordlab.errors import did_you_mean

SHORTLIST = 1000  # difflib takes microseconds for each key, so it sees no more than these


class UnknownKey:
    """Looks for near spellings only when it is shown, so that `except KeyError` in a loop stays cheap."""

    def __init__(self, key: str, known: Mapping[str, int]) -> None:
        self.key, self.known = key, known

    def __str__(self) -> str:
        key = self.key
        retyped = (key.lower(), key.title(), key.upper(), key.strip(), "_".join(key.split()))
        same = next((other for other in retyped if other in self.known), None)
        hints = (did_you_mean(form, self._shortlist(form)) for form in dict.fromkeys((key, key.lower())))
        hint = f" Did you mean {same!r}?" if same else next(filter(None, hints), "")
        remedy = hint or " If it is a rare word of your corpus, train with a lower corpus.min_count."
        return f"{key!r} is not among the {len(self.known):,} keys.{remedy}"

    def _shortlist(self, key: str) -> list[str]:
        # One slip of the fingers leaves either the start or the end of a word intact.
        half = max(1, (len(key) - 1) // 2)
        start, end = key[:half], key[-half:]
        lengths = range(len(key) - 2, len(key) + 3)
        near = [k for k in self.known if (k.startswith(start) or k.endswith(end)) and len(k) in lengths]
        letters = set(key)
        return sorted(near, key=lambda other: len(letters.symmetric_difference(other)))[:SHORTLIST]

    def __repr__(self) -> str:
        return repr(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # the vocabulary stays behind when the error crosses processes
