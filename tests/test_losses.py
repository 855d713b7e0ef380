"""Where a concept was lost, among many number words."""

import gzip
from pathlib import Path

import cnviz
from cnviz.explain.losses import Absent, where_lost
from cnviz.explain.why import Need

SAMPLE = Path(__file__).parent.parent / "sample_english"


def test_number_words_do_not_cut_short_the_search_for_a_plain_concept():
    path, rules = SAMPLE / "lattices/call-56.slf.gz", cnviz.load_rules(SAMPLE / "rules.yaml")
    assert b"W=pay" not in gzip.decompress(path.read_bytes()).split()
    assert where_lost(cnviz.analyse(cnviz.read_lattice(path), rules).network, rules, Need("Pay")) == Absent()
