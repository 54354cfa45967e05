"""Replies in Markdown, well-meant and not, and a record to put them in."""

import random

from moollm_committee.reports.blocks import Cell, Report, Table

FORMATTED = """\
**Renew for three years**, but only with a break clause. The gap is $48,000 … $52,000 a year.

## What it costs

| Option | Rent a year | Fit-out | Notice | Main risk |
|---|--:|--:|:-:|---|
| **Renew** | $48,000 | $0 | 6 months | The landlord may sell, and a buyer can refuse `clause 14` |
| Move | $52,000 | $31,500 | 3 months | Two of nine staff would leave |

3. Ask for the break clause *in writing*, before the survey comes back and weakens our hand.
   - Month 18 at the latest
   - No penalty beyond ~~six~~ three months' rent
4. Check it against [the guidance](https://example.com/leases/break_clauses).

```python
def exposure(lease):
    if lease.ends < today():
        return sum(month.rent * (1 + lease.uplift) ** month.year for month in lease.months_left)
```

> A lease is only as good as its exit.

---
Signed off in `__init__.py`.
Second line.\
"""

_STARTS = [
    *[""] * 8, " ", "    ", "\t", "# ", "### ", "> ", "> > ", "- ", "  - ", "* ", "+ ", "1. ",
    "7) ", "| ", "[^1]: ", "[ref]: ", "> [!NOTE] ", "- [x] ", "\u00a0", "\u2028", "\r",
]  # fmt: skip
_WORDS = [
    *["rent", "May", " ", " "] * 4, "*", "**", "***", "_", "__", "~~", "`", "``", "\\", "|", "\\|",
    "[", "]", "(", ")", "!", "<", ">", "#", "-", "=", ":", ".", "$x$", "@maya", "a@b.example",
    "**bold**", "*it*", "`a|b`", "`<b>`", "[ref]", "[^1]", "&#27;", "&lt;b&gt;", "\x1b[2J",
    "<details>", "</details>", "<!--", "-->", "<sub>", "<script>", "<img src=x>", "www.a.example",
    "https://a.example/x_y", "<https://a.example>", "](https://a.example)", "ftp://a.example",
    "[ a ](http://a.example '&#27;')", "![p](https://a.example/p.png)", "[j](javascript:x)",
    "[<http://a.example>](http://b.example)", "<mailto:a@b.example>", "[f](file:///etc)", "[r](/r)",
    "https://a.example/a|b", "— lease.md:3", "\u202e",
]  # fmt: skip
_LINES = [
    "", "", "", "```", "````", "~~~", "```mermaid", "---", "===", "- - -", "-", "|---|---|",
    "| a | b |\n|---|:-:|", "## Decision", "**2. Maya** · no", "</details>", "<details>",
]  # fmt: skip


def unruly(count):
    """Always the same ones."""
    chance = random.Random(0)

    def line():
        if chance.random() < 0.3:
            return chance.choice(_STARTS) + chance.choice(_LINES)
        starts = chance.choices(_STARTS, k=chance.randint(1, 2))
        return "".join(starts + chance.choices(_WORDS, k=chance.randint(1, 6)))

    return ["\n".join(line() for _ in range(chance.randint(1, 6))) for _ in range(count)]


def record(block, **more):
    """With one section, which holds `block`."""
    blank = dict.fromkeys(Report._fields, "")
    parts = {"verdict": Cell(), "seats": Table("plain", [], []), "sections": {"Part": block}}
    return Report(**blank | parts | more)
