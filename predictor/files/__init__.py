"""Users' files to records, and results to files. Imports no Django."""
