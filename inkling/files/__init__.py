"""Reading users' tables and documents, and writing tables."""
