"""``cnviz app``."""

from __future__ import annotations

import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from cnviz.cli import options, project
from cnviz.errors import CnvizError
from cnviz.locations import APP_ROOT, LAUNCH

_LOOPBACK = "127.0.0.1"
_PORTS = range(8501, 8601)


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True))
@options.rules_option
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--host",
    metavar="ADDRESS",
    help="Serve a class from this address, each visitor with files of their own.  [default: this computer only]",
)
@click.option("--model", metavar="NAME_OR_FOLDER", help="The Whisper model for clips.  [default: openai/whisper-base]")
@click.option("--download", is_flag=True, help="Download that model first, unless it is on disk.")
@options.building
@options.read_flags
def app(paths: tuple[str, ...], port: int | None, no_browser: bool, host: str | None, **values: Any) -> None:
    """Serve the app, on the sample unless given lattices, clips or a corpus."""
    _check(paths, values)
    named = {name: values[name] and os.path.abspath(values[name]) for name in ("rules", "words", "settings")}
    named["model"] = _model(values["model"], values["download"])
    view = options.given_settings(values) | options.given_read_options(values)
    os.environ[LAUNCH] = json.dumps(
        {"paths": list(map(os.path.abspath, paths)), "shared": bool(host), "view": view, **named}
    )

    address = host or _LOOPBACK
    port = _free_port(address, [port] if port else list(_PORTS))
    shown = socket.gethostname() if address in ("0.0.0.0", "::") else address
    url = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
    if not (paths or values["rules"] or values["settings"]):
        url += "/?files=english"  # an address that names no files means the French sample
    config: dict[str, object] = {"server.address": address, "server.port": port, "browser.serverAddress": shown}
    if host:
        config["server.allowedHosts"] = ["*"]
    threading.Thread(target=_announce, args=(address, port, url, not no_browser), daemon=True).start()
    _serve(config)


def _serve(config: dict[str, object]) -> None:
    """As ``python app.py`` would. Streamlit looks for .streamlit/config.toml beside the script that argv names."""
    sys.argv = [str(APP_ROOT / "app.py")]
    sys.path.insert(0, str(APP_ROOT))
    with options.lasting_imports():
        script = import_module("app")
    script.app.run(config=config)


def _check(paths: tuple[str, ...], values: options.Values) -> None:
    """The app reads the files itself. Their faults are told here, before it starts."""
    found = project.adopt(paths, values)
    rules, encoding = options.rules(values), options.read_options(values).encoding
    options.settings(values)
    if not paths:
        return
    from cnviz.corpus.files import sort_files

    corpus = sort_files(found, own_rules=not values["rules"], encoding=encoding, can_ask=True)
    project.settings(values, rules or corpus.rules())
    if not (corpus.sources or corpus.audio):
        raise CnvizError(f"found no lattice in {', '.join(paths)}, and no clip")


def _model(name: str | None, download: bool) -> str | None:
    if name or download:
        from cnviz import listening

        name = name or listening.DEFAULT_MODEL
        if not listening.is_downloaded(name) and download:
            listening.require_extra()
            click.echo(f"Downloading {name} ({listening.download_bytes(name) / 1e6:,.0f} MB), once.", err=True)
            listening.download(name)
    return os.path.abspath(name) if name and os.path.isdir(name) else name


def _free_port(address: str, ports: list[int]) -> int:
    for port in ports:
        try:
            with socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET):
                return port
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown address"
    raise CnvizError(f"cannot listen on {address}, port {ports[0]}: {cause}")


def _announce(address: str, port: int, url: str, browse: bool) -> None:
    """Once the server answers: say where, open it, and load the compiled code while the browser starts."""
    while True:
        with suppress(OSError), socket.create_connection((_LOOPBACK if address == "0.0.0.0" else address, port), 1):
            break
        time.sleep(0.05)
    click.echo(f"cnviz is running at {url} (Ctrl+C stops it)")
    if browse:
        import webbrowser

        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    with options.lasting_imports():
        from cnviz.ui import shell

        shell.warm_up()
