"""From a text to its scores, given a bundle and an engine that runs its DeBERTa members."""
