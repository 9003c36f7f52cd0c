"""The binding-site HMM: hard rods on a sequence."""
