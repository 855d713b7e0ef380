"""The app's entry point: navigation only."""

import streamlit as st

from cnviz.ui import server, shell, state


def main() -> None:
    # No page has a Material icon: the browser would fetch it from Google for the tab.
    pages = [st.Page(state.script(name), title=name.title(), url_path=name) for name in state.PAGES]
    shell.run(st.navigation(pages, position="top"))


# With a plain script, Streamlit would skip this file when a new server's first visit is a deep link.
app = st.App(main, middleware=server.MIDDLEWARE, on_script_error=server.on_error)
