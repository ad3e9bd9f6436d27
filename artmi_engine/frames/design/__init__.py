"""How a speaker's recordings were laid out. Nothing in this package changes a signal."""
