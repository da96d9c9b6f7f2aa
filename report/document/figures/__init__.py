"""Turns numbers into figures: tables with bars, shaded grids and charts."""
