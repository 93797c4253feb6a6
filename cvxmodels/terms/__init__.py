"""The penalties and the losses as CVXPY states them, each from its definition."""
