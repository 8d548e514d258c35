"""Uploaded tables, scored by the site."""
