"""The scheduled market report."""
