"""---
title: API reference
toc-depth: 2
---"""

# nbdev runs this script when it builds the book, and what it prints becomes the page.
import inspect
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import momlit

HERE = Path(inspect.stack()[0].filename)  # nbdev sets neither __file__ nor __name__
EXTRAS = tomllib.loads(HERE.with_name("_reference.toml").read_text(encoding="utf-8"))
NUMPYDOC = re.compile(r"^(\w+) : (.*)\n((?: {4}.*\n?)+)", re.M)
# A class shares its methods with another, under which they are listed.
SAME_METHODS = {"LDA": "TopicModel", "SingleTopicModel": "TopicModel", "LargeCorpus": "Corpus"}


def chapter(item: Any) -> str:
    """The notebook that exports `item`, which nbdev names at the top of each module."""
    source = Path(inspect.getfile(inspect.unwrap(item))).read_text(encoding="utf-8")
    return re.findall(r"File to edit: \S*nbs/(\S+\.ipynb)", source)[0]


def call(name: str, item: Callable[..., Any]) -> str:
    """The call with its defaults and without annotations, wrapped if it is long."""
    parameters = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    text = str(inspect.Signature(bare))
    if len(name + text) > 88:
        text = "(\n    " + re.sub(r", (?=[*\w]+(?:[=,]|$))", ",\n    ", text[1:-1]) + ",\n)"
    return f"```python\n{name}{text}\n```"


def meaning(entry: str, parameter: str) -> str | None:
    """What a parameter of an entry means: its own text, or else the usual one, or else LDA's."""
    given, short = EXTRAS["parameters"], entry.rpartition(".")[2]
    of_lda = {
        name: f"{' '.join(text.split())} Takes: {kind}."
        for name, kind, text in NUMPYDOC.findall(inspect.getdoc(momlit.LDA) or "")
    }
    fits = entry in ("TopicModel", "LDA", "SingleTopicModel", "fit_topics")
    usual = given | of_lda if fits else of_lda | given
    return given.get(f"{short}.{parameter}") or usual.get(parameter)


def parameters(item: Any) -> list[str]:
    return [p for p in inspect.signature(item).parameters if p != "self"] if callable(item) else []


def link(name: str, text: str = "") -> str:
    return f"[`{text or name}`](#{name.replace('.', '-')})"


def linked(text: str, entry: str, entries: dict[str, Any]) -> str:
    """`text` with a link on each public name, unless that is a parameter of the entry."""
    owner = SAME_METHODS.get(entry, entry).partition(".")[0]

    def replace(match: re.Match[str]) -> str:
        word = match[1]
        names = [word[7:]] if word.startswith("momlit.") else [f"{owner}.{word}", word]
        found = [name for name in names if name in entries and name != entry]
        return (
            link(found[0], word) if found and word not in parameters(entries[entry]) else match[0]
        )

    return re.sub(r"`([\w.]+)`", replace, text)


def section(name: str, entries: dict[str, Any]) -> Iterator[str]:
    """The heading, the call, the docstring, the parameters and an example."""
    item = entries[name]
    yield f"{'###' if '.' in name else '##'} {name} {{#{name.replace('.', '-')}}}"
    if callable(item):
        yield call(name.rpartition(".")[2], item)
    yield linked((inspect.getdoc(item) or "").split("\nParameters\n---")[0], name, entries)
    if rows := [f"| `{p}` | {meaning(name, p) or ''} |" for p in parameters(item)]:
        yield linked(
            "\n".join(["| Parameter | Meaning |", "| :-- | :------ |", *rows]), name, entries
        )
    if example := EXTRAS["examples"].get(name):
        yield f"Example:\n\n```python\n{example}\n```"
    if "." not in name:
        if other := SAME_METHODS.get(name):
            yield f"It has the methods of {link(other)}."
        if own := [link(n, n.partition(".")[2]) for n in entries if n.startswith(f"{name}.")]:
            yield f"Members: {', '.join(own)}."
        yield f"[Explanation and source]({chapter(item)})"


def is_ours(item: Any) -> bool:
    """Whether momlit wrote this, as scikit-learn adds methods of its own to our classes."""
    return callable(item) and str(inspect.unwrap(item).__module__).startswith("momlit")


def members(cls: type) -> dict[str, Any]:
    """The documented public methods and properties that momlit defines for a class."""
    ours = [base for base in cls.__mro__ if is_ours(base)]
    found = {name: getattr(cls, name) for base in ours for name in vars(base) if name[0] != "_"}
    return {
        name: member
        for name, member in found.items()
        if isinstance(member, property | cached_property) or is_ours(member)
        if inspect.getdoc(member)
    }


def public_entries() -> dict[str, Any]:
    """Every public name and member, in the order of the page."""
    entries = {}
    for name in sorted(momlit.__all__, key=str.lower):
        if callable(item := getattr(momlit, name)):
            entries[name] = item
            shared = members(getattr(momlit, SAME_METHODS[name])) if name in SAME_METHODS else {}
            for key, member in members(item).items() if inspect.isclass(item) else ():
                if inspect.getdoc(member) != inspect.getdoc(shared.get(key)):
                    entries[f"{name}.{key}"] = member
    return entries


def main() -> None:
    entries = public_entries()
    print("Every name here is imported as `momlit.name`. Topics are rows, shape (k, d), and counts")
    print("are documents by words, shape (n, d). Bad input raises `ValueError` or a subclass.\n")
    print(", ".join(link(name) for name in entries if "." not in name))
    print("\nEach example can be run after these lines, which need the extra `demo`.\n")
    print(f"```python\n{EXTRAS['setup']}```\n")
    for name in entries:
        print(*section(name, entries), sep="\n\n", end="\n\n")


main()
