"""`compare`: methods against each other, on the same folds."""
