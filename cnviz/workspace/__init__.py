"""What a user has open and has kept. Nothing here knows Streamlit; docs/storage.md gives the layout on disk."""
