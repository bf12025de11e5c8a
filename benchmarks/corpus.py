"""Text to ids, and phrases, beside gensim: time, peak memory, and whether the phrases are the same."""

import time
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from harness import Result, alternate, arguments, peak_megabytes, plain_text

THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}


def read_with_wordlab(path: Path, threads: int) -> Result:
    from wordlab import Corpus

    started = time.perf_counter()
    corpus = Corpus.build(path, threads=threads)
    read = time.perf_counter()
    Corpus.build(path, threads=threads)
    times = {"seconds": read - started, "cached seconds": time.perf_counter() - read}
    return times | {"peak MB": peak_megabytes(), "words": len(corpus.words)}


def read_with_gensim(path: Path) -> Result:
    """Counting alone: gensim turns words into ids again in every epoch."""
    from gensim.models.word2vec import LineSentence, Word2Vec

    word2vec = Word2Vec()
    started = time.perf_counter()
    word2vec.scan_vocab(LineSentence(path))
    seconds = time.perf_counter() - started
    words = sum(count >= word2vec.min_count for count in word2vec.raw_vocab.values())
    return {"seconds": seconds, "peak MB": peak_megabytes(), "words": words}


def join_with_wordlab(path: Path, score: str, passes: int, threads: int) -> Result:
    """From the file, so the time includes reading it."""
    from wordlab import Corpus

    started = time.perf_counter()
    corpus = Corpus.build(path, phrases=passes, phrase_score=score, phrase_threshold=THRESHOLDS[score], threads=threads)
    result = {"seconds": time.perf_counter() - started, "peak MB": peak_megabytes()}
    return result | summary(zip(corpus.all_words, corpus.all_counts.tolist(), strict=True))


def join_with_gensim(path: Path, score: str, passes: int) -> Result:
    """From token lists in memory, learning and then applying each pass."""
    from collections import Counter

    from gensim.models.phrases import Phrases

    with path.open(encoding="utf-8") as file:
        lines = [line.split() for line in file]
    started = time.perf_counter()
    for _ in range(passes):
        phrases = Phrases(lines, threshold=THRESHOLDS[score], scoring=score.replace("mikolov", "default"))
        lines = [phrases[line] for line in lines]
    result = {"seconds": time.perf_counter() - started, "peak MB": peak_megabytes()}
    return result | summary(Counter(token for line in lines for token in line).items())


def summary(counts: Iterable[tuple[str, int]]) -> Result:
    """The number of distinct phrases, and a checksum of them and their counts."""
    phrases = sorted(item for item in counts if "_" in item[0])
    return {"phrases": len(phrases), "checksum": zlib.crc32(repr(phrases).encode())}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--scores", nargs="+", choices=THRESHOLDS, default=list(THRESHOLDS))
    parser.add_argument("--passes", nargs="+", type=int, default=[1, 2])
    args = parser.parse_args()
    with plain_text(args.corpus) as path:
        readers = {"wordlab": partial(read_with_wordlab, path, args.threads), "gensim": partial(read_with_gensim, path)}
        alternate("Text to ids", readers, args.repeats)
        for score in args.scores:
            for passes in args.passes:
                systems = {
                    "wordlab": partial(join_with_wordlab, path, score, passes, args.threads),
                    "gensim": partial(join_with_gensim, path, score, passes),
                }
                ours, theirs = alternate(f"Phrases, {score}, passes: {passes}", systems, args.repeats).values()
                print("  the same phrases" if ours["checksum"] == theirs["checksum"] else "  THE PHRASES DIFFER")


if __name__ == "__main__":
    main()
