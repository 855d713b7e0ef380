"""Many utterances at once: their files, the run over them, and what it keeps of each."""
