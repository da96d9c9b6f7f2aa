"""Puts finished files where people will find them."""
