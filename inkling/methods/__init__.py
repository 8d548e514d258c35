"""The other published methods, which are trained, kept in a bundle and scored as the ensemble is."""
