"""Plotly charts of an evaluation. They hold no text of the user's."""

from __future__ import annotations

import math
from typing import Any

import plotly.graph_objects as go

from cnviz.methods.method import Method
from cnviz.scoring import service
from cnviz.scoring.evaluation import Evaluation
from cnviz.scoring.reliability import reliability
from cnviz.scoring.results import ONE_BEST
from cnviz.settings import RATIOS, THRESHOLDS

CONFIG = {"displayModeBar": False}
_GREY = "#8a94a3"
_STAR = {"symbol": "star", "size": 15, "color": _GREY}
_RING = {"symbol": "circle-open", "size": 20, "color": "#dd4b45", "line": {"width": 2}}


def _figure(traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int = 320) -> go.Figure:
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "legend": legend,
        "margin": {"l": 60, "r": 10, "t": 30, "b": 50},
    }
    return go.Figure(traces, {**layout, "hovermode": "closest", "dragmode": False, "template": "none"})


def _line(evaluation: Evaluation, method: Method, x: Any, y: Any, **more: Any) -> dict[str, Any]:
    """Each method is thinner than the one that it is drawn over, so that all stay visible where they coincide."""
    size = 6 + 3 * evaluation.methods[::-1].index(method)
    style = {
        "line": {"color": method.style.colour, "dash": method.style.dash, "width": size / 4},
        "marker": {"symbol": method.style.symbol, "size": size},
    }
    return {"type": "scatter", "mode": "lines+markers", "name": method.name, "x": [*x], "y": [*y], **style, **more}


def trade_off(evaluation: Evaluation) -> go.Figure:
    """Wrong actions against questions. A point's ``customdata`` is the lowest confirm level that gives it."""
    by_level, by_threshold = service.by_level(evaluation), service.by_threshold(evaluation)
    at = [i for i, point in enumerate(by_level) if i == 0 or point != by_level[i - 1]]
    one_best, chosen = (service.served(evaluation, name).point for name in (ONE_BEST, evaluation.settings.method))

    def trace(name: str, points: list[service.Point], **style: Any) -> dict[str, Any]:
        x, y = zip(*points, strict=True)
        return {"type": "scatter", "name": name, "x": x, "y": y, "mode": "markers", "hoverinfo": "skip", **style}

    traces = [
        trace("Word threshold", by_threshold, mode="lines", line={"color": _GREY, "dash": "dot"}),
        trace(
            "Asking first",
            [by_level[i] for i in at],
            mode="lines+markers",
            line={"color": "#3b7ddd"},
            customdata=[[THRESHOLDS[i]] for i in at],
            hoverinfo="all",
            hovertemplate="Confirm below %{customdata[0]:.0%}<br>%{y:.1f} wrong, %{x:.1f} questions<extra></extra>",
        ),
        trace("First guess", [one_best], marker=_STAR),
        trace("In use", [chosen], marker=_RING),
    ]
    axes = (
        {"title": {"text": "Questions in 100 turns, to confirm or repeat"}},
        {"title": {"text": "Wrong actions in 100 turns"}, "rangemode": "tozero"},
    )
    return _figure(traces, *axes, 340)


def operating_curve(evaluation: Evaluation) -> go.Figure:
    """The paper's figure 1. A point's ``customdata`` is its method, and the lowest threshold that gives it."""
    unit = 100 / max(int(evaluation.in_domain.sum()), 1)
    traces = []
    for method in evaluation.methods:
        fa, sub, fr = evaluation.curve(method.name).tolist()
        at = [
            i for i in range(len(THRESHOLDS)) if i == 0 or (fa[i], sub[i], fr[i]) != (fa[i - 1], sub[i - 1], fr[i - 1])
        ]
        x, y = [unit * (fa[i] + sub[i]) for i in at], [unit * fr[i] for i in at]
        hover = "threshold %{customdata[1]}<br>FA + Sub %{x:.1f}%, FR %{y:.1f}%"
        traces.append(
            _line(evaluation, method, x, y, customdata=[[method.name, THRESHOLDS[i]] for i in at], hovertemplate=hover)
        )
    for name, label, marker in (
        (ONE_BEST, "1-best", _STAR),
        (evaluation.settings.method, "In use", _RING),
    ):
        accepted, substituted, rejected = evaluation.results(name).error_counts
        point = {"x": [unit * (accepted + substituted)], "y": [unit * rejected]}
        info = "x+y+name" if name == ONE_BEST else "skip"
        traces.append(
            {"type": "scatter", "mode": "markers", "name": label, "marker": marker, "hoverinfo": info, **point}
        )
    axes = {"title": {"text": "Wrongly accepted, FA + Sub (%)"}}, {"title": {"text": "Wrongly rejected, FR (%)"}}
    return _figure(traces, *axes, 340).update_layout(dragmode="zoom")


def against_ratio(evaluation: Evaluation, which: int) -> go.Figure:
    """Width (0), depth (1) or oracle WER (2) as the pruning ratio grows."""
    ratios = ["none" if math.isinf(ratio) else f"{ratio:g}" for ratio in RATIOS]
    traces = [
        _line(evaluation, method, ratios, [size[which] for size in evaluation.sizes(method.name, RATIOS)])
        for method in evaluation.methods
    ]
    title = (
        f"Width (classes per {evaluation.unit})",
        "Depth (words per class)",
        f"Network oracle {evaluation.rate_name} (%)",
    )[which]
    return _figure(
        traces,
        {"title": {"text": "Pruning ratio"}, "type": "category"},
        {"title": {"text": title}, "rangemode": "tozero"},
    )


def _reliability(evaluation: Evaluation) -> go.Figure:
    ideal = {"color": _GREY, "width": 1}
    traces: list[dict[str, Any]] = [
        {"type": "scatter", "mode": "lines", "x": [0, 100], "y": [0, 100], "line": ideal, "showlegend": False}
    ]
    for method in evaluation.methods:
        bins = reliability(evaluation, method.name)
        x, y = ([100 * row[column] for row in bins] for column in (0, 1))
        hover = "%{customdata} words at %{x:.0f}%: %{y:.0f}% right"
        traces.append(_line(evaluation, method, x, y, customdata=[row[2] for row in bins], hovertemplate=hover))
    return _figure(
        traces,
        {"title": {"text": "Confidence (%); the straight line is ideal"}},
        {"title": {"text": "Words that are right (%)"}},
    )


def overviews(evaluation: Evaluation) -> dict[str, go.Figure]:
    """The charts that the references allow, besides the operating curve, by title."""
    found = {"Width against the pruning ratio": against_ratio(evaluation, 0)}
    found["Depth against the pruning ratio"] = against_ratio(evaluation, 1)
    if evaluation.reference_words.any():
        found[f"Oracle {evaluation.rate_name} against the pruning ratio"] = against_ratio(evaluation, 2)
        found["Reliability of the confidences"] = _reliability(evaluation)
    return found
