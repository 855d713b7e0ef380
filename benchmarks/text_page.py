"""The baseline: Streamlit pages with nothing but text and a slider."""

import streamlit as st


def first():
    st.text(f"Value {st.slider('Baseline', 0, 1000)}")


def second():
    st.text("Another page")


st.navigation([st.Page(first), st.Page(second)], position="top").run()
