"""Built artifacts to a verified package, and back. Unpacking and installing are in `hosts/runner`."""
