"""Many utterances at once: their files and references, the paper's figures, and the coverage of the rules."""
