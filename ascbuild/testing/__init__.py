"""Cases, goldens, comparison and reports."""
