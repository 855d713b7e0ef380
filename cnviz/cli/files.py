"""``cnviz files``."""

from __future__ import annotations

import click

from cnviz.errors import CnvizError
from cnviz.text import count


@click.command()
@click.option("--delete", "doomed", metavar="ID", multiple=True, help="Delete this collection, with its rule edits.")
def files(doomed: tuple[str, ...]) -> None:
    """List or delete the uploads and rule edits that are kept."""
    from cnviz.workspace.collections import Collection, contents
    from cnviz.workspace.snapshots import Snapshots
    from cnviz.workspace.store import Store, data_folder

    store = Store(data_folder())
    for id in doomed:
        store.delete(id)
        click.echo(f"Deleted {id}")
    if not doomed:
        click.echo(f"Kept in {store.root}", err=True)
        store.sweep()
        for stored in store.collections():
            try:
                history = store.history(stored.id)
                edits = count(len(history.numbers()), "rule version")
                kept = contents(Collection(store, stored.id, stored.title))
                faults: list[CnvizError] = [*store.faults(stored.id), *kept.faults, *history.faults()]
                faults += [
                    snapshot for snapshot in Snapshots(history).waiting().values() if isinstance(snapshot, CnvizError)
                ]
            except CnvizError as error:
                edits, faults = "unknown", [error]
            size = f"{store.size(stored.id) / 1e6:.1f} MB"
            click.echo(f"{stored.id}\t{stored.created[:16]}\t{size}\t{edits}\t{stored.title}")
            for fault in faults:
                click.echo(f"Warning: {fault}", err=True)
