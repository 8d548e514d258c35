"""A submitted text's life: intake, previews, updates, downloads and erasure."""
