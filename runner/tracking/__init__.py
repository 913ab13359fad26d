"""Mirrors run folders into MLflow."""
