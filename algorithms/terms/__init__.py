"""The mathematics of each penalty and loss, as the S3VM's solvers need it."""
