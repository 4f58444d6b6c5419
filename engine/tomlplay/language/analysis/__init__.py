"""What can be learnt from the IR without running it."""
