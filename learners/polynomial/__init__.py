"""Least-squares polynomials of growing degree."""
