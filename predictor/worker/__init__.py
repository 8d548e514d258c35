"""Scoring what is stored: in threads of `serve`, or in `worker` processes."""
