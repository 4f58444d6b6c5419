"""The world and its tables, the schedule, chance, spatial search and the registry."""
