"""Write README.md from nbs/index.ipynb: its prose, its code and the code's stored text output."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written from nbs/index.ipynb by `make export`. Edit the notebook. -->"


def as_markdown(cell: dict) -> str:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        source = source.replace("(reference.qmd)", "(sklearn_api/99_init.ipynb)")
        return re.sub(r"\]\((?!https?:|#)", "](nbs/", source)
    printed = "".join(line for output in cell["outputs"] for line in output.get("text", []))
    if source.startswith("#| hide"):
        return ""
    code = "" if source.startswith("#| echo: false") else f"```python\n{source}\n```\n\n"
    return code + (f"```text\n{printed.rstrip()}\n```" if printed else "")


cells = json.loads((ROOT / "nbs/index.ipynb").read_text(encoding="utf-8"))["cells"]
parts = [part.strip() for part in map(as_markdown, cells) if part]
(ROOT / "README.md").write_text("\n\n".join([*parts, NOTICE]) + "\n", encoding="utf-8")
