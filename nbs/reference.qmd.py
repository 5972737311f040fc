"""---
title: API reference
toc-depth: 2
---"""

# nbdev runs this script when it builds the book, and what it prints becomes the page.
import inspect
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import momlit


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


def entry(name: str, item: Any) -> str:
    """The call and the docstring, with numpydoc's headings made bold."""
    text = re.sub(r"^(\w[\w ]*)\n-{3,}$", r"**\1**\n", inspect.getdoc(item) or "", flags=re.M)
    text = re.sub(r"^(\w[\w, ]*) : (.*)\n {4}", r"\n`\1` (\2)\n:   ", text, flags=re.M)
    return f"{call(name, item)}\n\n{text}\n" if callable(item) else f"{text}\n"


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


def main() -> None:
    print("Every name here is imported as `momlit.name`. Topics are rows, shape (k, d), and counts")
    print("are documents by words, shape (n, d). Bad input raises `ValueError` or a subclass.\n")
    for name in sorted(momlit.__all__, key=str.lower):
        if not callable(item := getattr(momlit, name)):
            continue
        print(f"## {name}\n\n{entry(name, item)}\n[Explanation and source]({chapter(item)})\n")
        for member_name, member in members(item).items() if inspect.isclass(item) else ():
            print(f"### {name}.{member_name}\n\n{entry(member_name, member)}")


main()
