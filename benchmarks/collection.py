"""What the server does for a large collection: opening it, saving a label, and zipping it as a project."""

import shutil
from functools import partial

from benchmarks import inputs
from benchmarks.timing import timed
from cnviz.references.model import LABELS, as_table
from cnviz.settings_file import Saved
from cnviz.workspace import collections, corrections, project
from cnviz.workspace.labelling import Labelling
from cnviz.workspace.store import Store


def _label(collection, key):
    """With what the Label tab then works out."""
    corrections.correct(collections.contents(collection), key, "thank you", "Turn(Thanks)")
    contents = collections.contents(collection, fresh=True)
    work = Labelling(contents, contents.corpus.rules(), sets_aside=True)
    return work.unlabelled, work.names, work.card(key, ())


def run(folder):
    for count, labels in (5000, 3000), (50_000, 100):
        corpus, name = shutil.copytree(inputs.lists(folder, count), folder / f"labelled-{count}"), f"{count:,} lists"
        collection = collections.opened(Store(folder / "labels"), [str(corpus)])
        contents = timed(f"{name}: reading the references", partial(collections.contents, collection))
        keys = list(timed(f"{name}: listing", partial(getattr, contents, "utterances")))
        timed(f"{name}: the project's zip", partial(project.zipped, contents, Saved()))

        table, rows = corpus / "utterances.tsv", list(contents.corpus.references.rows.values())
        table.write_text("\n".join(table.read_text("utf-8").splitlines()[: -labels - 2]), "utf-8")
        given = as_table(row._replace(guessed=frozenset()) for row in rows[-labels:])
        collection.store.add_change(collection.id, collection.title, "Labelled", [(LABELS, given.encode())])
        collections.contents(collection, fresh=True)
        _label(collection, keys[-labels - 1])
        timed(f"{name}: saving a label, after {labels:,} others", partial(_label, collection, keys[-labels - 2]))
