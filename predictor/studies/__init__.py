"""Collecting labels: questionnaires, consent, and what researchers get of them."""
