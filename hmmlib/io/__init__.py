"""Readers and writers of standard file formats."""
