"""Least squares and logistic fits on standardised terms: the one path that every method uses."""
