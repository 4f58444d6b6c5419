"""What shows a `Stage` to the player, and gives it their input."""
