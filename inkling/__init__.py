"""Big Five and empathy scores from text. This library knows no Django; `docs/architecture.md` has its map."""
