"""A rule file drafted from references. docs/drafting.md says how."""
