"""What HMMER 3 makes of a profile when it searches."""
