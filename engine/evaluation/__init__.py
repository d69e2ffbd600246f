"""Judging learners on rows that they have not seen, and seeing what they decide."""
