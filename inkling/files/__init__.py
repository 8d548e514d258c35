"""Reads users' tables and documents, and writes tables. `records` is the place to start."""
