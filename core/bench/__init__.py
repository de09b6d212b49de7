"""`roadscribe bench`: us, the stock pipeline and llama.cpp, timed in turn in one run."""
