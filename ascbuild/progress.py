"""How long operations tell their caller what is happening."""


class Progress:
    """Silent. Subclass it to follow a build or a test run."""

    def note(self, message: str) -> None:
        """Something that the user should know, such as which backend was chosen, or a warning."""

    def explain(self, step: str, reason: str) -> None:
        """Why a build step was out of date."""

    def start(self, activity: str, total: int) -> None:
        """`total` calls of `advance` follow, then one of `finish`."""

    def advance(self, label: str) -> None:
        """One more piece of work has ended."""

    def advance_within(self, label: str) -> None:
        """A part of the next piece of work has ended, such as one case of an operator. It does not count."""

    def fail(self, message: str) -> None:
        """An operator's first case has failed, while others still run. The report will say more."""

    def finish(self) -> None:
        """The activity is over, complete or not."""
