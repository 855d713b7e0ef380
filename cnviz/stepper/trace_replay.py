"""The paper's builder for the board: its decisions, with classes renumbered as cells."""

from __future__ import annotations

import numpy as np

from cnviz.compiled import Flags, Ints
from cnviz.network.passes import FIRST_CLASS, HEAD, JOIN, TAIL, UNPLACED
from cnviz.network.steps import Admits
from cnviz.network.trace import EPSILON, Trace
from cnviz.pipeline import Analysis
from cnviz.stepper.board import BoardData, Columns, cell_columns, cells_in, rows
from cnviz.stepper.portions import Portion, Span
from cnviz.stepper.replay import Replay
from cnviz.stepper.stages import algorithm, progress
from cnviz.stepper.stops import Stops
from cnviz.stepper.sums import Sums


class TraceReplay(Replay):
    """A portion has its own decisions, and what all the earlier ones had added up to."""

    def __init__(self, analysis: Analysis, trace: Trace, drawn: Ints) -> None:
        super().__init__(analysis, algorithm(trace.steps), "Click a word to see it placed.")
        lattice, made, row = self.lattice, trace.decisions, trace.row
        self.trace, self.progress = trace, progress(analysis, trace)
        self.sums = Sums(lattice, drawn) if lattice.measures_doubt else None

        self.cell_of = cell_of = np.full(len(trace.classes) + 1, -2)  # the spare last entry is where "no class" looks
        cell_of[row], cell_of[HEAD], cell_of[TAIL] = np.arange(len(row)), -1, len(row)
        self.edges = np.append(trace.classes["start"][row], trace.classes["end"][row[-1:]])
        self.parent = cell_of[trace.classes["parent"][row]]
        self.entry_cell = cell_of[made["home"][trace.first_decision]]
        opening = np.append(np.arange(len(lattice.pivot)), trace.splits)
        opened = cell_of[made["home"][opening]]
        self.opened_at = np.full(len(row), len(lattice.pivot))  # a pause opens with the pivot's last word
        self.opener = np.full(len(row), EPSILON)
        self.opened_at[opened], self.opener[opened] = opening + 1, lattice.word[made["arc"][opening]]

        self.posterior = lattice.word_posterior.astype(np.float32)
        self.added = self.posterior[trace.arcs].astype(np.float64)  # as the browser has them
        changes = [trace.leader_changes[0] + 1, [position for position, _ in self.progress.meanings]]
        sure = np.concatenate([np.arange(len(lattice.pivot)), *changes])
        phases = self.sums.phases if self.sums else []
        self.stops = Stops([*phases, *self.ends], self.added, made["action"] != JOIN, sure)

        for stage, step in zip(self.header["stages"][1:], trace.steps, strict=False):
            stage.update(mayDefer=step.may_defer, byConcept=step.admits is Admits.SYNONYMS)
        self.header |= {
            "decisions": len(made),
            "leftOut": int((lattice.carries_word & (trace.home == UNPLACED)).sum()),
            "meanings": self.progress.meanings,
            "pivotConcepts": {
                int(cell_of[trace.home[lattice.pivot[match.positions[0]]]]): match.phrase.label
                for match in analysis.rules.read(lattice.one_best).matches
                if len(match.positions) == 1
            },
        }

    def focus(self, position: int) -> Span | None:
        if position < 0 and self.sums:
            return self.sums.focus(position)
        if not 0 < position <= len(self.trace.arcs):
            return None
        arc = self.trace.arcs[position - 1]
        return self.lattice.start[arc], self.lattice.end[arc]

    def data(self, portion: Portion, drawn: Ints) -> BoardData:
        lattice, trace, network, cell_of = self.lattice, self.trace, self.trace.network, self.cell_of
        run = slice(*np.clip([portion.first - 1, portion.last], 0, len(trace.decisions)).tolist())
        made, conflicts, overlaps = trace.decisions[run], trace.conflicts(run), self._overlaps(run)

        # A class out of view is needed only to explain a decision that adds to it, and only as it then stands.
        in_view = self._with_ancestors(cells_in(portion, self.edges))
        held = in_view.copy()
        held[cell_of[made["home"][made["home"] != UNPLACED]]] = True
        is_held = in_view[self.entry_cell] | (held[self.entry_cell] & (trace.first_decision < run.stop))
        entries = np.flatnonzero(is_held)
        renumbered = np.full(len(is_held) + 1, -1)  # the spare last one is where -1 itself looks
        renumbered[entries] = np.arange(len(entries))

        sums, summed = self.sums.data(portion, network, renumbered) if self.sums else (None, [])
        leader_at, leader_word = trace.leader_changes
        changes = slice(*np.searchsorted(leader_at, [run.start, run.stop]))
        first_arc = trace.arcs[trace.first_decision[entries]]
        columns: Columns = {
            **cell_columns(lattice, network, np.unique(self.entry_cell), self.edges, in_view),
            **self._before(run.start, in_view, entries),
            **self._arcs(made["arc"], conflicts.arc, np.array(summed, np.int64)),
            **rows(held, opener=self.opener),
            **overlaps.columns,
            **{name: cell_of[made[name]] for name in ("candidate", "after", "before")},
            "parent": self.parent,
            "byAge": cell_of[FIRST_CLASS:-1],
            "openedAt": self.opened_at,
            "entryCell": self.entry_cell[entries],
            "entryWord": network.word[entries],
            "entryMass": network.posterior[entries],
            "entryFirst": trace.first_decision[entries],
            "entryStart": lattice.start[first_arc].astype(np.float32),
            "entryEnd": lattice.end[first_arc].astype(np.float32),
            "arc": made["arc"],
            "action": made["action"],
            "sliver": made["sliver"].astype(np.int8),
            "entry": renumbered[trace.entry[run]],
            "conflictOf": conflicts.decision - run.start,
            "conflictArc": conflicts.arc,
            "leaderAt": leader_at[changes] - run.start,
            "leaderWord": leader_word[changes],
            "drawnCell": cell_of[trace.home[drawn]],
            "drawnPlacedAt": trace.placed_at[drawn],
            "drawnScore": lattice.score[drawn],
        }
        return BoardData(self.header | overlaps.header | {"earlier": run.start, "sums": sums}, columns)

    def _with_ancestors(self, cells: Flags) -> Flags:
        """Until its class opens, a cell is covered by the class that it will be split from."""
        while not cells[parents := self.parent[cells]].all():
            cells[parents] = True
        return cells

    def _before(self, earlier: int, in_view: Flags, entries: Ints) -> Columns:
        """What some first decisions add up to. Every cell has its best word and leader, by which classes are named."""
        trace, cell, cells = self.trace, self.entry_cell, len(self.parent)
        entry = trace.entry[:earlier] + 1
        mass = filled = np.bincount(entry, self.added[:earlier], len(cell) + 1)[1:]
        if self.lattice.confidence is not None:  # rivals that the recogniser did not name are not ε
            filled = np.bincount(entry, self.lattice.posterior[trace.arcs[:earlier]], len(cell) + 1)[1:]

        best, leader = np.full((2, cells), EPSILON)
        begun, most = np.flatnonzero(trace.first_decision < earlier), np.zeros(cells)
        np.maximum.at(most, cell[begun], mass[begun])
        bests = begun[mass[begun] == most[cell[begun]]][::-1]
        best[cell[bests]] = trace.network.word[bests]
        at, word = trace.leader_changes
        leader[cell[trace.entry[at[at < earlier]]]] = word[at < earlier]
        filled_before = rows(in_view, filledBefore=np.bincount(cell, filled, cells))
        return {"massBefore": mass[entries], "bestBefore": best, "leaderBefore": leader, **filled_before}

    def _arcs(self, *spoken_of: Ints) -> Columns:
        lattice = self.lattice
        arcs, nodes = np.zeros(len(lattice), np.bool_), np.zeros(len(lattice.time), np.bool_)
        arcs[numbers := np.concatenate(spoken_of)] = True
        nodes[lattice.source[numbers]] = nodes[lattice.target[numbers]] = True
        columns = {name: getattr(lattice, name) for name in ("source", "target", "word", "position")}
        if lattice.confidence is not None:
            columns["withRivals"] = lattice.posterior.astype(np.float32)
        return rows(arcs, posterior=self.posterior, **columns) | rows(nodes, time=lattice.time)

    def _overlaps(self, run: slice) -> BoardData:
        """Each distinct list of overlaps is sent once: its total, then pairs of a cell and a time in thousandths."""
        total, classes, amounts = self.trace.overlaps(run)
        pairs = np.stack([self.cell_of[classes], np.rint(1000 * amounts).astype(np.int64)], axis=2)
        lists = np.column_stack([total, pairs.reshape(len(total), 2 * classes.shape[1])])
        # Sorting by a hash is far quicker than by whole rows. If two share one, a list is merely sent more than once.
        order = np.argsort(lists @ np.random.default_rng(0).integers(2**62, size=lists.shape[1]))
        lists = lists.take(order, axis=0)
        is_new, row_of = np.ones(len(lists), np.bool_), np.empty(len(lists), np.int64)
        is_new[1:] = (lists[1:] != lists[:-1]).any(axis=1)
        row_of[order] = np.cumsum(is_new) - 1
        header = {"listedOverlaps": classes.shape[1]}
        return BoardData(header, {"overlapsRow": row_of, "overlaps": lists[is_new].ravel()})
