"""Timed input and expectations: the one format of scripts, replays and game tests."""
