"""Measuring scores against labels: metrics, calibration, the model card and reports."""
