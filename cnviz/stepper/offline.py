"""The stepper as one HTML file, which asks no server for anything."""

from __future__ import annotations

from base64 import b64encode

from markupsafe import Markup

from cnviz.exports.record import comment
from cnviz.figures import scripts
from cnviz.locations import STEPPER_SCRIPTS
from cnviz.pipeline import Analysis
from cnviz.quantities import finite
from cnviz.stepper import board, moments, payloads
from cnviz.stepper.portions import WHOLE


def page(analysis: Analysis, step: int | None = None, floor: float | None = None, zoom: float = 1) -> Markup:
    """Where there is no construction to step through, it says so and shows the classes."""
    lattice, obstacle = analysis.lattice, moments.obstacle(analysis)
    drawing = board.Drawing(lattice, analysis.rules, payloads.LANES)
    if obstacle:
        classes = board.network_data(lattice, analysis.network, drawing.arcs, None)
        limits = {"pruneRatio": finite(analysis.settings.prune_ratio), "threshold": analysis.settings.threshold}
        payload = board.pack(drawing.data(), classes, mode="consensus", hint="", **limits)
    else:
        replay = payloads.replay(analysis, drawing)
        opening = {"step": payloads.position(replay, step), "floor": payloads.floor(analysis, floor), "zoom": zoom}
        payload = payloads.payload(replay, drawing, WHOLE, mode="build", jump="file", visit="file", **opening)
    return Markup(scripts.text(STEPPER_SCRIPTS / "offline.html")).format(
        name=lattice.id,
        about=obstacle or f"{analysis.method.title}: {analysis.method.caption.lower()}",
        style=Markup(scripts.text(STEPPER_SCRIPTS / "offline.css") + scripts.text(STEPPER_SCRIPTS / "board.css")),
        board=Markup(scripts.text(STEPPER_SCRIPTS / "board.html")),
        record=comment(analysis),
        payload=b64encode(payload).decode(),
        script=Markup(scripts.linked(STEPPER_SCRIPTS / "offline.js")),
    )
