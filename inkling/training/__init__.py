"""Fitting members to labelled corpora, and cross-validating them."""
