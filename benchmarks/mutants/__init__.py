"""The self-test of `verify.replay`: seeded edits to the source of the gallery's solvers.

The mutator knows Python's syntax and no mathematics. Nothing here is shared with the diagnosis.
"""
