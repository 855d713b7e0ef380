"""The baseline: a Streamlit page with a slider and a line of text."""

import streamlit as st

st.text(f"Value {st.slider('Baseline', 0, 1000)}")
