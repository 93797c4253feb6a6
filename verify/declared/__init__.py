"""Replay of a method that its author declares in CVXPY, and diagnosis of its slips by fitting."""
