"""Paper: cutting a sheet into panels, turning them, and giving them thickness."""
