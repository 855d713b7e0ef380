"""A rule file drafted from references. docs/reference/drafting.md says how."""
