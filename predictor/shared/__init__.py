"""What the site's other packages have in common: the database, notices, visitors, uploads and the model."""
