"""Runnable example configs."""
