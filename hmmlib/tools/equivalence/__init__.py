"""Whether two profiles have one distribution."""
