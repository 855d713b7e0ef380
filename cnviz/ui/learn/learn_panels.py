"""The Learn page: choosing a lesson, the lesson itself, and what can be taken away."""

from __future__ import annotations

import re
from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cnviz import limits
from cnviz.figures.markup import tag
from cnviz.figures.strip import strip
from cnviz.learn import kept
from cnviz.learn.drawing import drawing
from cnviz.learn.lessons import Lesson, course
from cnviz.learn.prose import prose
from cnviz.learn.sheet import sheet
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.stepper import board
from cnviz.ui import boards, components, state, widgets, workspace
from cnviz.workspace.store import LESSON

OWN = "8"
"""Links name the first seven lessons by number, and the typed lattice by the next."""
_STYLE = Markup("""<style>
.cn-prose { font-size: 1.033rem; line-height: 1.35; overflow-wrap: anywhere; }
.cn-prose p { margin: 0 0 .3em; font-size: inherit; }
.cn-verdict { padding-left: .7em; border-left: 4px solid #e08a00; }
.cn-verdict.cn-yes { border-color: #24985a; }
.cn-verdict > b { float: left; margin-right: .4em; }
.cn-drawing { display: block; margin: 0 auto; max-width: 100%; }
@media (min-width: 1600px) and (min-height: 900px) { .cn-drawing { zoom: 1.5; } }
[data-testid="stMain"] [data-testid="stElementContainer"]:has(input[aria-label="Lesson"]) { min-width: 18rem; }
.st-key-lesson-question { gap: .3rem; }
/* In its usual place, the table's toolbar would cover the button above it. */
[data-testid="stDataFrame"] [data-testid="stElementToolbar"] { top: 100% !important; padding-top: 0; }
[data-testid="stDataFrame"] { margin-bottom: 2.2rem; }
</style>""")


def titles() -> dict[str, str]:
    """By the name that links use."""
    numbered = {str(n) if n < int(OWN) else id: f"{n}. {one.title}" for n, (id, one) in enumerate(course().items(), 1)}
    uploaded = {id: one.title for id, one in reversed(workspace.available().items()) if id.startswith(LESSON)}
    return {**numbered, **uploaded, OWN: "Your own lattice"}


def choose(offered: dict[str, str]) -> str:
    st.html(_STYLE)
    name = state.now().lesson or "1"
    if name not in offered:
        st.toast("The lesson of this link is not kept here, so the first one is open.")
        state.put(lesson=(name := "1"))
    st.selectbox(
        "Lesson",
        list(offered),
        format_func=offered.__getitem__,
        label_visibility="collapsed",
        width=270,
        **state.bound("lesson", name, labels=offered.items()),
    )
    return name


def find(name: str) -> Lesson:
    if name.startswith(LESSON):
        return kept.lesson(workspace.store(), name)
    return list(course().values())[int(name) - 1] if name.isdigit() else course()[name]


def actions(this: Lesson, following: str) -> None:
    st.button("Next lesson", on_click=state.put, kwargs={"lesson": following})
    if st.button("Open in Build"):
        collection, utterance = (this.id, None) if this.id.startswith(LESSON) else ("lessons", this.id)
        state.put(files=collection, utterance=utterance)
        state.use(state.in_use()._replace(settings=this.analysis.settings))
        state.go("build", step=boards.lesson_moment(this.step))
    with for_teachers():
        sheets(this.analysis, this)
        files(this)


def _guess(this: Lesson) -> str | None:
    return dict(enumerate(this.choices, 1)).get(state.now().answer or 0)


def for_teachers() -> DeltaGenerator:
    return st.popover("For teachers", key="teachers")


def _file_name(this: Lesson) -> str:
    """An uploaded lesson's id means nothing to its writer."""
    words = re.findall(r"\w+", this.title.lower())
    return "-".join(words) if words and this.id.startswith(LESSON) else this.id


def sheets(analysis: Analysis, this: Lesson | None = None) -> None:
    st.markdown("**Print**")
    if len(analysis.lattice) > limits.SHEET_ARCS:
        st.caption(f"A sheet has room for {limits.SHEET_ARCS} arcs, and this lattice has {len(analysis.lattice)}.")
        return
    st.caption("Open the file, and print it from your browser.")
    row = st.container(horizontal=True)
    for label, ending in ("Exercise sheet", "sheet"), ("Its key", "key"):
        made = partial(sheet, analysis, this, key=ending == "key")
        name = f"{_file_name(this) if this else 'lattice'}-{ending}.html"
        row.download_button(label, made, name, "text/html", on_click="ignore")


def files(this: Lesson | None) -> None:
    st.markdown("**Write a lesson**")
    st.caption("A lesson is one text file. Download one, change it in a text editor, and upload it.")
    start = this or find("5")
    label = "Download this lesson" if this else "Download an example"
    st.download_button(label, start.text, f"{_file_name(start)}.md", "text/markdown", on_click="ignore")
    key = state.nonce("lesson-upload")
    st.file_uploader("Upload a lesson", key=key, max_upload_size=1, on_change=_upload, args=(key,))
    if this and this.id.startswith(LESSON):
        st.caption("To delete this lesson, open More in the sidebar.")


def _upload(key: str) -> None:
    if key == state.nonce("lesson-upload") and (file := st.session_state.get(key)):  # Streamlit may call twice
        state.nonce("lesson-upload", renew=True)
        widgets.attempt(lambda: state.put(lesson=kept.add_lesson(workspace.store(), file.name, file.getvalue())))


def lesson(this: Lesson) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with right.container(key="lesson-question"):
        st.html(tag("div", prose(this.question), classes="cn-prose"))
        _choices(this, guess := _guess(this))
    introduction = tag("div", prose(this.introduction), classes="cn-prose")
    if guess is None:
        left.html(introduction)
        draw(this.analysis, "lesson-lattice")
        st.caption("Choose an answer to see the confusion network.")
        return
    is_right = guess == this.answer
    verdict = tag("b", "Yes." if is_right else f"No. The answer is “{this.answer}”.")
    left.html(
        tag("div", verdict, prose(this.explanation), classes=f"cn-prose cn-verdict {'cn-yes' if is_right else ''}")
    )
    if this.step is None:
        network(this.analysis, "lesson-network")
    else:
        boards.stepper(this.analysis, "lesson-board", this.step)
    if this.rules:
        st.html(strip(this.analysis, None))
    st.html(introduction)


def _choices(this: Lesson, guess: str | None) -> None:
    """Buttons, since an arrow key would move a radio's choice, and the arrows belong to the stepper."""
    with st.container(horizontal=True, gap="xsmall", key="lesson-choices"):
        for n, choice in enumerate(this.choices, 1):
            icon = ":material/radio_button_checked:" if choice == guess else ":material/radio_button_unchecked:"
            st.button(
                widgets.plain(choice), f"choice-{n}", on_click=_answer, args=(n,), icon=icon, wrap=True, size="small"
            )


def _answer(choice: int) -> None:
    """Any answer leads to the moment that explains it."""
    state.put(answer=choice, moment=None)
    state.nonce("visit", renew=True)


def draw(analysis: Analysis, key: str) -> None:
    components.clicks(tag("div", drawing(analysis.lattice), classes="cn-scroll"), key)


def network(analysis: Analysis, key: str) -> None:
    """The network under the analysis's own settings, whatever the sliders of other pages say."""
    settings = analysis.settings
    shown = board.Drawing(analysis.lattice, analysis.rules, 4)
    classes = board.network_data(analysis.lattice, analysis.network, shown.arcs, None)
    fixed = {"pruneRatio": finite(settings.prune_ratio), "threshold": settings.threshold}
    sliders = {name: {"key": key, "value": value} for name, value in fixed.items()}
    view = f"{key} {hash(analysis.lattice)}"
    components.board(
        board.pack(shown.data(), classes, mode="consensus", view=view, sliders=sliders, selected=None, hint=""),
        key,
    )
