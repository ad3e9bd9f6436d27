"""The command line: it parses, calls the API and prints. Heavy imports wait for a command."""
