"""The app's entry point: navigation only."""

import streamlit as st

from cnviz.ui import server, shell, state

ICONS = "polyline", "play_circle", "tune", "rule", "monitoring", "school"


def main() -> None:
    pages = [
        st.Page(state.script(name), title=name.title(), icon=f":material/{icon}:", url_path=name)
        for name, icon in zip(state.PAGES, ICONS, strict=True)
    ]
    shell.run(st.navigation(pages, position="top"))


# With a plain script, Streamlit would skip this file when a new server's first visit is a deep link.
app = st.App(main, middleware=server.MIDDLEWARE, on_script_error=server.on_error)
