"""Text to scores. Imports neither Django nor `training`."""
