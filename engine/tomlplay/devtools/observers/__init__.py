"""Tools that look on as each system and rule runs."""
