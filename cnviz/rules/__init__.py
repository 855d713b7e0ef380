"""The rule file: concepts, interpretation, lint and editing. Plain Python, so it loads at once."""
