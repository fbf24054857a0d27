"""Adding steps to a sheet, rigging it, and reading and writing its files."""
