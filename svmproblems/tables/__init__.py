"""The one reader of users' files: bytes, then typed columns, then a two-class data set."""
