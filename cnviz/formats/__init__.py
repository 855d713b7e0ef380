"""One module a file format. ``reading`` and ``writing`` are the ways in."""
