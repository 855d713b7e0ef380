"""What a user has open and has kept. docs/reference/storage.md gives the layout on disk."""
