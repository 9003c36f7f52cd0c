"""The compiled recursion of the site model, and the sums over its posterior."""
