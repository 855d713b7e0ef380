"""Edits that would mend the rules, each tried on the corpus before it is offered."""
