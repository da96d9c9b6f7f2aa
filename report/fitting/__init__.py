"""Runs the methods in every fold and resample."""
