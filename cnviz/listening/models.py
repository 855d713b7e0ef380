"""Whether listening is installed, and where a model lies. Only ``download`` and ``download_bytes`` use the network."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from cnviz.errors import CnvizError

DEFAULT_MODEL = "openai/whisper-base"
EXTRA = "torch>=2.6,<3", "transformers>=5,<6"
"""What ``cnviz[audio]`` adds."""

_SHARDS = "model.safetensors.index.json"
_FILES = (
    ("config.json",),
    ("generation_config.json",),
    ("preprocessor_config.json", "processor_config.json"),
    ("tokenizer.json",),
    ("model.safetensors", _SHARDS),
)
"""One of each, and the shards that an index lists, are all that is fetched or read: no code and no pickle."""
_BYTES = {"openai/whisper-tiny": 154_000_000, "openai/whisper-base": 293_000_000, "openai/whisper-small": 970_000_000}


def is_installed() -> bool:
    """Whether the ``audio`` extra is there. Nothing of it is imported."""
    return all(map(find_spec, ("torch", "transformers")))


def install_command() -> str:
    """The one command that adds the extra to this very Python, however cnviz came to be in it."""
    python = subprocess.list2cmdline([sys.executable]) if os.name == "nt" else shlex.quote(sys.executable)
    return f"{python} -m pip install " + " ".join(f'"{requirement}"' for requirement in EXTRA)


def require_extra() -> None:
    if not is_installed():
        raise CnvizError(f"listening needs the audio extra; add it with: {install_command()}")


class _Incomplete(CnvizError):
    def __init__(self, model: str, names: Sequence[str]) -> None:
        super().__init__(f"{model} is not a Whisper model as transformers saves it: it has no {' or '.join(names)}")


def _files(model: str, has: Callable[[str], bool], path: Callable[[str], object]) -> list[str]:
    """The names of a model's files, wherever they lie. ``path`` is asked only for an index of shards."""

    def first(names: Sequence[str]) -> str:
        if (found := next(filter(has, names), None)) is None:
            raise _Incomplete(model, names)
        return found

    files = list(map(first, _FILES))
    if _SHARDS in files:
        files += [first([shard]) for shard in _shards(model, Path(str(path(_SHARDS))))]
    return files


def _shards(model: str, index: Path) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        if all(re.fullmatch(r"[\w.-]+\.safetensors", name) for name in names):
            return names
    raise CnvizError(f"{model}: {_SHARDS} is damaged, or lists other files than safetensors beside it")


def folder_of(model: str) -> Path | None:
    """Where a model's files are, or None if they have yet to be downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(model):
        _files(model, lambda name: Path(model, name).is_file(), Path(model).joinpath)
        return Path(model)
    cached = partial(try_to_load_from_cache, model)
    with _hub_faults(model), suppress(_Incomplete):
        return Path(str(cached(_files(model, lambda name: isinstance(cached(name), str), cached)[0]))).parent
    return None


def is_downloaded(model: str = DEFAULT_MODEL) -> bool:
    return is_installed() and folder_of(model) is not None


def download_bytes(model: str = DEFAULT_MODEL) -> int:
    """The size of the download. The hub is asked only about a model other than OpenAI's three smallest."""
    return _BYTES.get(model) or sum(_sizes(model).values())


def _sizes(model: str) -> dict[str, int]:
    """Those of the model's files on the hub."""
    require_extra()
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    sizes = {}

    def has(name: str) -> bool:
        with suppress(errors.RemoteEntryNotFoundError):
            sizes[name] = get_hf_file_metadata(hf_hub_url(model, name)).size or 0
        return name in sizes

    with _hub_faults(model):
        _files(model, has, partial(hf_hub_download, model))
    return sizes


def download(model: str = DEFAULT_MODEL) -> None:
    """Fetch a model into Hugging Face's cache, unless it is on disk."""
    require_extra()
    if folder_of(model):
        return
    from huggingface_hub import hf_hub_download

    names = _sizes(model)  # fails at once where a download would try for half a minute, or leave a part of the model
    with _hub_faults(model):
        for name in names:
            hf_hub_download(model, name)


@contextmanager
def _hub_faults(model: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except CnvizError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        raise CnvizError(f"{model} is neither a folder nor a public model on Hugging Face") from None
    except Exception as error:  # the hub's client lets through the faults of whichever HTTP library it uses
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code == 404:
            raise CnvizError(f"{model} is not a whole Whisper model on Hugging Face") from None
        cause = f"{type(error).__name__}: {str(error).partition('. ')[0][:120]}"
        raise CnvizError(f"could not download {model}; check the network and try again ({cause})") from error
