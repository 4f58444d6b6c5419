"""Searches for one match at a time, through indexes that are kept up to date for the rest of a turn."""
