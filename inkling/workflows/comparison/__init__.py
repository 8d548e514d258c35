"""The `compare` workflow cross-validates several methods on the same folds.

`outcome.compare` loads a `dataset`, makes one of the `runs` for each method, and computes their metrics. `report`
and `plots` present them.
"""
