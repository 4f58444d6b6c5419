"""From the text of a game file to syntax trees that point back into it."""
