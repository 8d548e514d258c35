"""Administrators review and export submissions here, and see the dashboard."""
