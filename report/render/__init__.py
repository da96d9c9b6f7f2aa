"""Turns Results into documents."""
