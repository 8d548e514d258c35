"""Holds the whole jobs that the commands and the site's pages call: predict, evaluate, train and compare."""
