"""The score of each version of the rules."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field

from cnviz.corpus.files import Corpus
from cnviz.corpus.records import Record
from cnviz.corpus.run import plan_for, run
from cnviz.errors import InputError
from cnviz.read_options import ReadOptions
from cnviz.rules.loader import parse_rules
from cnviz.scoring.collect import collect
from cnviz.scoring.split import split
from cnviz.settings import Settings


@dataclass(frozen=True, eq=False)
class Scores:
    corpus: Corpus
    options: ReadOptions
    settings: Settings
    set_aside: bool
    rates: dict[str, list[float | None]] = field(default_factory=dict)
    """By the rules' text, the IER of those worked on and of any set aside. Empty for rules that cannot be read."""

    def work_out(self, texts: Iterable[str], earlier: list[Record]) -> Generator[str, None, None]:
        """Yields each text once it has its rates. Each run starts from the one before, which is then let go."""
        for text in texts:
            if text not in self.rates:
                try:
                    plan = plan_for(self.corpus, parse_rules(text), [self.settings.method])
                except InputError:
                    self.rates[text] = []
                else:
                    earlier = list(run(self.corpus, plan, self.options, earlier=earlier))
                    parts = split(collect(earlier, self.corpus, plan, self.settings), self.set_aside)
                    self.rates[text] = [part.ier for part in parts if part]
            yield text
