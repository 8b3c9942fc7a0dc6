"""Pitches, charts and in-page widgets, in one look."""
