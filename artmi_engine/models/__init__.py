"""Models that last: what one holds, its file, and the segments that it finds."""
