"""Seeded audits, each held against the truth in rational arithmetic.

`case(seed)` rebuilds one problem and answer, and `examine(seed)` audits it and lists the faults.
`program`, `enumeration`, `truth`, `penalties`, `s3vm` and `zero_one` are the oracle: they read the
problems' raw fields, and import nothing else of the product.
"""

from benchmarks.oracle.cases import case
from benchmarks.oracle.faults import examine

__all__ = ["case", "examine"]
