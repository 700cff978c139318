"""Child processes. Nothing here is slow to import, so a game can be started before all else."""
