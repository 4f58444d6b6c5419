"""Draw lists, colours and font metrics. Nothing here needs a display."""
