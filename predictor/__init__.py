"""The Django app, on top of the library `inkling`. `docs/architecture.md` has its map."""
