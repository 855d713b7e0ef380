"""Sizes past which input is refused. Each is far above real use; docs/reference/formats.md lists them."""

ARCS = 4_000_000
"""Arcs, or nodes, in one lattice."""

LATTICE_BYTES = 512 << 20
"""Unpacked size of one lattice. An archive is streamed, so it may hold any number of them."""

REPLY_BYTES = 256 << 20
"""Unpacked size of a file of replies, n-best lists or CTM, which is read whole."""

LIST_WORDS = 500_000
"""Words of one utterance in such a file, over all its hypotheses."""

LINES = 10_000_000
"""Lines in one text lattice, or in a symbol table."""

SEPARATORS = 10_000_000
"""Spaces, commas, brackets and line ends in one utterance of a format that is parsed a field at a time."""

TEXT_BYTES = 64 << 20
"""Unpacked size of a reference table, a symbol table or an audio clip."""

RULE_BYTES = 8 << 20
RULE_DEPTH = 50
"""Nesting of brackets in a phrase, a condition or an interpretation, and of the YAML itself."""
SPELLINGS = 1_000
"""Ways of writing one word of a phrase that has optional letters."""

LESSON_BYTES = 1 << 20
TYPED_ARCS = 200
"""Arcs in a lesson, or in a typed table."""
SHEET_ARCS = 36

ZIP_ENTRIES = 200_000
ZIP_LIST_BYTES = 64 << 20
"""Size of a zip's list of its entries, which is read before they can be counted."""
ZIP_BYTES = 32 << 30
"""Unpacked size of all the members of a zip."""

SECONDS = 1e6
SCORE = 1e9
"""Largest size of a scaled log score. Anything lower than its negative counts as impossible."""

OVERLAPS = 200_000_000
"""Pairs of an arc and a word of the best path that overlap in time."""
MBR_TABLE = 50_000_000
"""Nodes times words of the best path, in a stretch of a lattice that no node cuts in two."""
CLUSTERS = 6_000
"""Likely words, each with its own times, in such a stretch."""
