"""``python -m cnviz`` is the ``cnviz`` command."""

from cnviz.cli import main

if __name__ == "__main__":
    main(prog_name="cnviz")
