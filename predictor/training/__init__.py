"""Labelled corpora to a bundle, and a bundle to its figures. Imports no Django."""
