"""What a user has open and has kept. Nothing here knows Streamlit; docs/reference/storage.md gives the layout on disk."""
