"""What everything else builds on: faults, limits, exact maths and random numbers."""
