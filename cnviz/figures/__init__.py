"""Pictures and marked-up text, as data or strings. Nothing here knows Streamlit, and all user text is escaped."""
