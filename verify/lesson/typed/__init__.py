"""DCA on a g and an h that a student types, in one or two variables."""
