"""Turns files, samples and prices into a Dataset."""
