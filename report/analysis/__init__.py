"""Runs the methods, judges them and reaches the verdict."""
