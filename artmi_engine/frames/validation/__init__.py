"""Finding failed sensors, wrong clocks and copies, before any analysis sees the signals."""
