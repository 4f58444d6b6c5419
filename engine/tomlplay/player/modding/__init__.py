"""Editing a game in its web page, and passing the changes on as a mod."""
