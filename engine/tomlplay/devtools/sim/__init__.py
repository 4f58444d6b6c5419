"""Many runs of a game, and what they add up to."""
