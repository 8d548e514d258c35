"""A batch is an uploaded table that the site scores."""
