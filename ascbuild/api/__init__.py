"""The public operations. `project.Project` offers them; each has its own module."""
