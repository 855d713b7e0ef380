"""The Streamlit side: state, shared panels, each page's panels, and the browser components."""
