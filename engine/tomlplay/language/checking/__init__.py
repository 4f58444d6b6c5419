"""From syntax trees to IR: resolves names, checks types and expands formulas."""
