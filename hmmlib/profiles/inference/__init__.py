"""Forward, backward and best path for the profile HMM."""
