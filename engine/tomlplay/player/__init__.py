"""The application that players use: the launcher, a game in play, and the inspector."""
