"""Global optima of the 0/1 loss, by a search that branches on rows and needs no big-M."""
