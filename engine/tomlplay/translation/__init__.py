"""Shows a game in another language. Its state holds the original texts, which are translated as they are drawn."""
