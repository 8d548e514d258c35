"""These views serve the visitors' pages."""
