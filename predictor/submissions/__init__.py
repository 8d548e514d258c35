"""This package handles a submitted text: its intake, previews, updates, downloads and erasure."""
