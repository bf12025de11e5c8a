"""Fills in the templates of a plugin package."""

import os
import shutil
from pathlib import Path
from string import Template

from wordlab.errors import InputError
from wordlab.kit.names import check_name, module_name

TEMPLATES = Path(__file__).with_name("templates")
HEADER = Path(__file__).parents[1] / "kernels" / "include" / "wordlab_objective.h"

_SWEEPS = {
    "objective": "model=skipgram,cbow objective=negative_sampling,$name objective.negatives=5,10",
    "model": "model=$name model.combine=mean,sum objective=negative_sampling,hierarchical_softmax",
    "evaluator": "model=skipgram,cbow evaluator=$name evaluator.neighbours=5",
}
_IN_C = {
    "build_requires": ', "cffi>=1.17"',
    "requires": ', "cffi>=1.17"',
    "rebuilding": "\nAfter a change to `loss.c`, run the `pip install` line again to compile it.\n",
}


def write_package(kind: str, name: str, parent: Path, *, in_c: bool = False) -> Path:
    """Writes the package into the new folder `parent / name`, and returns the file with the plugin's logic."""
    folder = parent / name
    if in_c and kind != "objective":
        raise InputError(f"Only an objective can be written in C. Leave --c out for the {kind} {name!r}.")
    if name and os.path.lexists(folder):
        raise InputError(f"{folder} exists, and nothing is written over. Choose another name, or another place.")
    check_name(kind, name)
    source = "loss.c" if in_c else f"src/{module_name(name)}/__init__.py"
    files = _render(kind, name, source, in_c)
    folder.mkdir()
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder / source


def _render(kind: str, name: str, source: str, in_c: bool) -> dict[str, str]:
    """The text of each file, by its path in the package."""
    values = {
        "kind": kind,
        "name": name,
        "module": module_name(name),
        "distribution": module_name(name).replace("_", "-"),
        "Class": "".join(map(str.capitalize, [*name.split("_"), kind])),
        "source": source,
        "sweep": Template(_SWEEPS[kind]).substitute(name=name),
        **(_IN_C if in_c else dict.fromkeys(_IN_C, "")),
    }
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        ".gitignore": "gitignore",
        f"src/{module_name(name)}/__init__.py": "objective_in_c.py" if in_c else f"{kind}.py",
        f"tests/test_{name}.py": f"test_{kind}.py",
        **{path: path for path in ("loss.c", "build_loss.py", "setup.py", "MANIFEST.in") if in_c},
    }
    files = {
        path: Template((TEMPLATES / f"{template}.tmpl").read_text(encoding="utf-8")).substitute(values)
        for path, template in templates.items()
    }
    if in_c:  # pip builds a package where wordlab is not installed
        files[HEADER.name] = HEADER.read_text(encoding="utf-8")
    return files
