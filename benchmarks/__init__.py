"""Measurements. docs/ gives the command for each, with its figures."""
