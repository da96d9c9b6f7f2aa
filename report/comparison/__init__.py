"""Scores the models on unseen rows, and tests the differences between them."""
