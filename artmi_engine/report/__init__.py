"""Results, and the forms they are shown and saved in."""
