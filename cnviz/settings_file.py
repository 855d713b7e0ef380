"""A project's ``settings.json``: the settings, the costs, how its files are read and what tuning learnt."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, NamedTuple

from cnviz.errors import CnvizError, InputError
from cnviz.quantities import finite
from cnviz.read_options import ReadOptions
from cnviz.settings import Costs, Settings
from cnviz.text import decode, quote
from cnviz.tuning import Tuning

NAME = "settings.json"
MARK, FORMAT = "cnviz_settings", 1
"""The key that tells such a file from any other, and the version that it holds."""


class Saved(NamedTuple):
    settings: Settings = Settings()
    costs: Costs = Costs()
    read_options: ReadOptions = ReadOptions()
    """Never with a symbol table, which is a file of its own."""


def plain(settings: Settings) -> dict[str, Any]:
    """All but the tuning, for JSON."""
    values = vars(settings) | {"prune_ratio": finite(settings.prune_ratio)}
    return {name: value for name, value in values.items() if name != "tuning"}


def changed(options: ReadOptions) -> dict[str, Any]:
    """The read options that are not at their defaults."""
    usual = vars(ReadOptions())
    return {name: value for name, value in vars(replace(options, words=None)).items() if value != usual[name]}


def text(saved: Saved) -> str:
    """Each key has a line, so that people can read the first few."""
    tuning = saved.settings.tuning
    keys = {
        MARK: FORMAT,
        "settings": plain(saved.settings),
        "costs": saved.costs._asdict(),
        "read_options": changed(saved.read_options),
        "tuning": tuning and asdict(tuning),
    }
    return "{\n" + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in keys.items()) + "\n}\n"


@lru_cache(maxsize=2)  # a page asks several times, and a tuning lists every turn that it learnt from
def read(data: bytes, file: str) -> Saved:
    """Raises ``InputError``. A setting that is left out has its default."""
    try:
        keys = json.loads(decode(data, file))
    except json.JSONDecodeError as error:
        raise InputError(file, error.lineno, f"damaged: it is not JSON ({error.msg.lower()})") from None
    except (RecursionError, ValueError):
        raise InputError(file, None, "damaged: it is not JSON that can be read") from None
    if not isinstance(keys, dict) or MARK not in keys:
        raise InputError(file, None, f"not a settings file of cnviz, which starts with {quote(MARK)}")
    if keys[MARK] != FORMAT:
        raise InputError(
            file, None, f"its format is {quote(str(keys[MARK]))}, and this cnviz reads {FORMAT}; upgrade cnviz"
        )
    try:
        given = _object(keys, "settings")
        if given.get("prune_ratio", 1) is None:
            given["prune_ratio"] = math.inf
        usual = plain(Settings())
        settings = Settings(**_like(given, usual), tuning=_tuning(_object(keys, "tuning")))
        costs = Costs(**_like(_object(keys, "costs"), Costs()._asdict())).checked()
        return Saved(settings, costs, _read_options(_object(keys, "read_options")))
    except CnvizError as error:
        raise InputError(file, None, f"damaged: {error}") from None


def _object(keys: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(found := keys.get(name) or {}, dict):
        raise CnvizError(f"{quote(name)} must hold names and values, between braces")
    return found


def _like(given: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    for name, value in given.items():
        if name not in usual:
            raise CnvizError(f"{quote(name)} is none of {', '.join(usual)}")
        if type(value) is not type(usual[name]) and not (type(value) is int and isinstance(usual[name], float)):
            raise CnvizError(f"{name} cannot be {quote(json.dumps(value))}")
    return given


def _read_options(given: dict[str, Any]) -> ReadOptions:
    kinds = (
        dict.fromkeys(("acoustic_scale", "lm_scale", "word_penalty", "frame_shift"), 0.0)
        | dict.fromkeys(("node_times", "format", "encoding"), "")
        | {"keep_ids": False, "non_words": []}
    )
    values = _like({name: value for name, value in given.items() if value is not None}, kinds)
    if "non_words" in values:
        values["non_words"] = tuple(map(str, values["non_words"]))
    return ReadOptions(**values)


def _tuning(given: dict[str, Any]) -> Tuning | None:
    if not given:
        return None
    try:
        tuning = Tuning(**given)
        numbers = (weight for weights in (tuning.weights, *tuning.without_fold) for weight in weights.values())
        is_sound = all(abs(weight) < 1e6 for weight in numbers) and isinstance(tuning.turns, int)
        is_sound &= all(type(fold) is int and 0 <= fold < len(tuning.without_fold) for fold in tuning.fold_of.values())
    except (TypeError, AttributeError):
        is_sound = False
    if not is_sound or not isinstance(tuning.source, str):
        raise CnvizError("its tuning is not as cnviz wrote it; tune again")
    return tuning
