"""One module for each command: a request in, a report out."""
