"""Whole jobs, as the commands and the site's pages call them: predict, evaluate, train and compare."""
