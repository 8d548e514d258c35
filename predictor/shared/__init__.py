"""The site's other packages share this code for the database, notices, visitors, uploads and the model."""
