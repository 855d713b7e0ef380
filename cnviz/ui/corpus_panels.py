"""The Corpus page's panels."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import streamlit as st

from cnviz.corpus import findings, tables
from cnviz.corpus.evaluation import Evaluation, collect, ratios_for, run
from cnviz.corpus.tables import Count, Table
from cnviz.errors import NeedsWordsError
from cnviz.figures import charts, markup, report
from cnviz.text import count
from cnviz.ui import components, controls, jobs, state
from cnviz.ui.view import View, memo

_LISTED = 200


def evaluation(view: View) -> Evaluation | None:
    """None while it is still being worked out."""
    corpus, rules, options, settings = view.contents.corpus, view.rules, view.options, view.settings
    key = "evaluation", view.contents, options, rules.text, ratios_for(settings)
    job = jobs.start(key, lambda: run(corpus, rules, options, settings))
    if (measures := jobs.result(job, len(view.contents.utterances), "Building three networks each")) is None:
        return None
    found = memo("evaluation", job, lambda: collect(measures, corpus, rules, settings))
    if needy := next((error for error in found.failures if isinstance(error, NeedsWordsError)), None):
        raise NeedsWordsError(needy.file, needy.line, needy.cause)
    return found


def _tables(view: View, found: Evaluation) -> dict[str, Table]:
    return memo("tables", (found, view.settings), lambda: tables.tables(found, view.settings))


def lead(view: View, found: Evaluation) -> None:
    verdict = memo("verdict", (found, view.settings), lambda: findings.verdict(found, view.settings))
    st.html(
        f'<p class="cn-lead">{escape(verdict)}</p>'
        + markup.notes(memo("remarks", found, lambda: findings.remarks(found)))
    )
    if found.failures:
        with st.expander(f"{count(len(found.failures), 'unreadable lattice')}", expanded=len(found.failures) <= 3):
            st.html(markup.grid([], [[escape(str(error))] for error in found.failures[:_LISTED]]))
    threshold, ratio, first_pass = st.columns([2, 2, 1.3], gap="medium", vertical_alignment="center")
    with threshold:
        controls.threshold()
    with ratio:
        controls.ratio()
    with first_pass:
        controls.first_pass()


def show_tables(view: View, found: Evaluation, *names: str) -> None:
    every = _tables(view, found)
    html = "".join(markup.table(every[name], markup.link) for name in names if name in every)
    if html and (clicked := components.clicks(html, f"tables-{names[0]}")):
        name, row, column = clicked.split()
        table = every[name]
        if int(row) < len(table.rows) and isinstance(cell := table.rows[int(row)][int(column)], Count):
            labels = " → ".join(label for label in table.rows[int(row)] if isinstance(label, str)) or table.title
            heading = table.columns[int(column)]
            title = labels if heading in ("Utterances", "Times") else f"{labels}: {heading}"
            _utterances(view, found, title, cell.utterances)


@st.dialog("Utterances", width="large")
def _utterances(view: View, found: Evaluation, title: str, which: Sequence[int]) -> None:
    unique = list(dict.fromkeys(which))
    pages = -(-len(unique) // _LISTED)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    listed = unique[(page - 1) * _LISTED : page * _LISTED]
    rows = []
    for n, row in zip(listed, tables.utterances(found, view.settings, listed).rows, strict=True):
        key = view.key_of(found.measures[n].entry, found.measures[n].id)
        said, heard, wanted, given = (escape(str(row[i])[:200]) for i in (2, 4, 5, 6))
        links = " · ".join(markup.link(page.title(), f"{page} {key}") for page in state.PAGES[:4])
        meanings = f"{wanted or 'rejected'}<br><b>{given or 'rejected'}</b>" if found.judged[n] else f"<b>{given}</b>"
        rows.append(
            [
                f"<b>{escape(key)}</b><br>{links}",
                f"{said or '–'}<br><b>{heard or '–'}</b>",
                meanings,
                markup.muted(str(row[8])),
            ]
        )
    grid = markup.grid(["", "Reference, and consensus", "Wanted, and given", "Cause"], rows)
    if clicked := components.clicks(markup.section(title, grid), "utterances"):
        page_name, _, key = clicked.partition(" ")
        state.go(page_name, utterance=key)


def choose(view: View, found: Evaluation) -> None:
    """The operating curve, and the point that the user's costs favour."""
    if not found.judged.any():
        show_tables(
            view,
            found,
            "wer" if view.settings.first_pass else "wer_without_first_pass",
            "disagreements",
            "sizes",
            "first_pass",
        )
        return

    def picked() -> None:
        for point in st.session_state.curve.selection.points:
            if data := point.get("customdata"):
                method, threshold = data.values() if isinstance(data, dict) else data
                state.put(method=method, threshold=float(threshold))

    left, right = st.columns([6, 5], gap="medium")
    with left:
        curve = memo("curve", (found, view.settings), lambda: charts.operating_curve(found, view.settings))
        st.plotly_chart(
            curve,
            key="curve",
            on_select=picked,
            selection_mode="points",
            config=charts.CONFIG,
            alt="False rejections against false acceptances",
        )
        st.caption("The paper's figure 1. Lower left is better. Click a point to use it everywhere; drag to zoom.")
    with right:
        show_tables(view, found, "results")
        _costs(view, found)


def _costs(view: View, found: Evaluation) -> None:
    kinds = {"FA": ("Acting on noise", 2.0), "Sub": ("Wrong action", 2.0), "FR": ("Asking again", 1.0)}
    st.markdown("**What does one error cost?**")
    costs = [
        column.number_input(f"{words} ({name})", 0.0, 1e9, usual, 1.0, "%g", f"cost-{name}", persist_state="session")
        for column, (name, (words, usual)) in zip(
            st.columns(3, vertical_alignment="bottom"), kinds.items(), strict=True
        )
    ]
    best = findings.cheapest(found, view.settings, costs)
    rival = "The 1-best is cheaper still, at" if best.one_best_cost < best.cost else "The 1-best costs"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"The cheapest network here is **{best.method}** at threshold **{best.threshold:g}**, "
            f"costing {best.cost:,g}. {rival} {best.one_best_cost:,g}.",
            width="stretch",
        )
        st.button("Use it", on_click=state.put, kwargs={"method": best.method, "threshold": best.threshold})


def paper_tables(view: View, found: Evaluation) -> None:
    show_tables(view, found, "corpus", "sizes")
    left, right = st.columns(2, gap="large")
    with left:
        show_tables(view, found, "wer_without_first_pass", "first_pass")
    with right:
        show_tables(view, found, "wer")
        st.container(border=True).html(markup.table(tables.PAPER))


def errors(view: View, found: Evaluation) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_tables(view, found, "causes", "confused_interpretations", "disagreements")
    with right:
        show_tables(view, found, "confused_words")


def overviews(view: View, found: Evaluation) -> None:
    columns = st.columns(2, gap="medium")
    figures = memo("overviews", (found, view.settings.first_pass), lambda: charts.overviews(found, view.settings))
    for number, (title, figure) in enumerate(figures.items()):
        columns[number % 2].markdown(f"**{title}**")
        columns[number % 2].plotly_chart(figure, config=charts.CONFIG, alt=title)


def exports(view: View, found: Evaluation) -> None:
    settings, title = view.settings, view.contents.collection.title
    files = {
        "Report (HTML)": ("report.html", "text/html", lambda: report.as_html(found, settings, title)),
        "Tables (CSV)": ("tables.csv", "text/csv", lambda: report.as_csv(tables.tables(found, settings).values())),
        "Utterances (CSV)": ("utterances.csv", "text/csv", lambda: report.as_csv([tables.utterances(found, settings)])),
    }
    with st.container(horizontal=True):
        for label, (name, kind, make) in files.items():
            st.download_button(label, make, f"cnviz-{name}", kind, on_click="ignore", icon=":material/download:")
    st.caption("The report is one file, with its charts, that opens without a network.")
