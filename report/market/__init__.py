"""Market reports: prices become a table, the pipeline studies it, and a forecast follows.

Nothing here is imported early, since a daily run with nothing due must not load pandas.
"""
