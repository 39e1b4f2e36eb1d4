"""Breaks a running pipeline in many ways, and counts lost and repeated requests."""
