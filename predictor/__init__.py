"""This Django app builds the site on the library `inkling`. `docs/architecture.md` has its map."""
