"""Studies: several analyses from one file."""
