"""Scoring what is stored: in a thread of `serve`, or in `worker` processes."""
