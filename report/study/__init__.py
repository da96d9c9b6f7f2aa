"""The rows and columns under study."""
