"""Holds the other published methods, which are trained, kept in a bundle and scored as the ensemble is.

`method` defines their interface, and `catalogue` finds one by its name: `cues`, `cnn`, `probe` or `behaviour`.
`trainer` and `scorer` connect any of them to cross-validation and to serving.
"""
