"""Recording a run, playing it back, and going back in it."""
