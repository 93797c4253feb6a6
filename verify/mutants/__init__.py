"""The self-test: planted bugs and right answers, which `trials` runs before the judge."""
