"""Put a study's figures in data/results/, and its tables in a page of docs/."""

import re
from pathlib import Path

from milviz._files import replacing

ROOT = Path(__file__).resolve().parent.parent


def save(study, table):
    with replacing(ROOT / "data" / "results" / f"{study}.csv") as scratch:
        table.to_csv(scratch, index=False, float_format="%.6g", lineterminator="\n")


def markdown(table):
    """A DataFrame of text as a Markdown table."""
    rows = [["", *table.columns], ["---", *["---:"] * table.shape[1]], *table.itertuples()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def fill(page, name, table):
    """Replace what stands between ``<!-- name -->`` and ``<!-- end -->`` in the page."""
    path, shown = ROOT / "docs" / page, table if isinstance(table, str) else markdown(table)
    print(shown, end="\n\n")
    pattern = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    words = pattern.sub(lambda _: f"\n{shown}\n\n", path.read_text(encoding="utf-8"), count=1)
    with replacing(path) as scratch:
        scratch.write_text(words, encoding="utf-8", newline="\n")
