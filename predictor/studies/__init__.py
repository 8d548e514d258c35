"""Studies collect labels: visitors answer questionnaires and consent, and researchers export a corpus."""
