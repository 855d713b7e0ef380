"""Uploads and rule edits, kept as plain files. docs/storage.md gives the layout."""
