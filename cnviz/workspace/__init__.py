"""What a user has open and has kept. Nothing here knows Streamlit; docs/storage.md gives the layout on disk."""

from cnviz import atomic

__all__ = ["atomic"]
