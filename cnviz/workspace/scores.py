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
from cnviz.scoring.comparison import compare
from cnviz.scoring.evaluation import Evaluation
from cnviz.settings import Settings


@dataclass(eq=False)
class Scores:
    corpus: Corpus
    options: ReadOptions
    settings: Settings
    set_aside: bool
    rates: dict[str, list[float | None]] = field(default_factory=dict)
    """By the rules' text, the IER of those worked on and of any set aside. Empty for rules that cannot be read."""
    judge: Evaluation | None = None
    """Where transcripts stand in for meanings: the oldest version that makes something of one. It judges the rest."""

    def work_out(self, texts: Iterable[str], earlier: list[Record]) -> Generator[str, None, None]:
        """Yields each text, given oldest first, once it has its rates. Each run starts from the one before."""
        for text in texts:
            if text not in self.rates:
                try:
                    plan = plan_for(self.corpus, parse_rules(text), [self.settings.method])
                except InputError:
                    self.rates[text] = []
                else:
                    earlier = list(run(self.corpus, plan, self.options, earlier=earlier))
                    self.rates[text] = self._rates(collect(earlier, self.corpus, plan, self.settings))
            yield text

    def _rates(self, version: Evaluation) -> list[float | None]:
        if self.judge is None and any(one and one.inferred and one.interpretation for one in version.wanted):
            self.judge = version
        found = compare(self.judge or version, version, set_aside=self.set_aside)
        return [tally.ier_after for tally in found.parts.values()]
