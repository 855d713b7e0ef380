"""The references' meanings that still need a rule."""

from __future__ import annotations

from cnviz.explain.nearest import nearest_rules
from cnviz.references.aside import set_aside
from cnviz.references.model import Reference, References
from cnviz.rules.interpretation import canonical
from cnviz.rules.model import Rules

_COMMONEST = 50


def missing_rules(references: References, rules: Rules, sets_aside: bool) -> list[list[Reference]]:
    """The rows of each of the commonest meanings that no rule can give. Those set aside are not looked at."""
    aside = set_aside(references, sets_aside)
    groups: dict[str | None, list[Reference]] = {}
    for row in references.rows.values():
        if row.interpretation and row.id not in aside:
            groups.setdefault(canonical(row.interpretation), []).append(row)
    commonest, silence = sorted(groups.values(), key=len, reverse=True)[:_COMMONEST], rules.read([])
    return [rows for rows in commonest if not nearest_rules(rules, silence, rows[0].interpretation or "")]
