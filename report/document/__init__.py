"""Decides what a report says and shows, as a frozen `Document` that the writers only set.

Start at `compose.py`. Importing this package loads nothing.
"""
