"""The rows and columns under study, and the training samples that methods are given."""
