"""Many clips in one run that can be resumed."""
