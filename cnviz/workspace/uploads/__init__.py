"""Taking in uploaded files. Nothing is kept unless it can be used, and the receipt says what became of each."""

from cnviz.workspace.uploads.adding import still_kept, use_words
from cnviz.workspace.uploads.receipt import Receipt, Waiting
from cnviz.workspace.uploads.recordings import keep_recording
from cnviz.workspace.uploads.taking import take

__all__ = ["Receipt", "Waiting", "keep_recording", "still_kept", "take", "use_words"]
