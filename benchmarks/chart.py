"""Draws docs/images/accuracy-time.png from the table "Accuracy against time" in docs/performance.md."""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"


def main() -> None:
    section = (
        (DOCS / "performance.md").read_text("utf-8").partition("## Accuracy against time")[2].partition("\n## ")[0]
    )
    rows = [line.replace("`", "").split("|")[1:4] for line in section.splitlines() if line.startswith("|")][2:]
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel="seconds on 2 cores", ylabel="Google analogies, %")
    for name, seconds, accuracy in rows:
        point, colour = (float(seconds), float(accuracy)), "tab:blue" if "wordlab" in name else "dimgray"
        axes.plot(*point, "o", color=colour)
        axes.annotate(name.strip(), point, (0, 6), textcoords="offset points", ha="center", color=colour, fontsize=9)
    axes.margins(0.16, 0.12)
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(DOCS / "images/accuracy-time.png", dpi=110)


if __name__ == "__main__":
    main()
