"""Write docs/glossary.md from the terms that the pages explain. Run it after changing cnviz/glossary.py."""

from pathlib import Path

from cnviz.glossary import TERMS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "glossary.md"


def page() -> str:
    rows = (f"| {name[0].upper()}{name[1:]} | {TERMS[name]} |\n" for name in sorted(TERMS, key=str.lower))
    opening = "In the app, point at a word with a dotted line under it to see the same explanation."
    return f"# Glossary\n\n{opening}\n\n| Word | Meaning |\n|---|---|\n{''.join(rows)}"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
