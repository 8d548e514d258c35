"""The administrators' side: review, export and the dashboard."""
