"""Grading responses under a certificate."""
