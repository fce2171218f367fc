"""The verdicts of a test run."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ascbuild.backends.findings import Finding
from ascbuild.files import replacing

Status = Literal["passed", "failed", "error", "unsupported", "skipped", "uncompared"]


@dataclass(frozen=True)
class CaseResult:
    op: str
    soc: str
    case: str
    status: Status
    message: str = ""
    findings: tuple[Finding, ...] = ()
    repeat: str = ""
    """The command that runs this case alone."""
    printed: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class TestReport:
    __test__ = False  # Not a pytest class, though its name looks like one.

    backend: str
    results: tuple[CaseResult, ...]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def exit_status(self) -> int:
        counts = self.counts
        if counts["failed"] or counts["error"]:
            return 1
        return 3 if counts["unsupported"] or not counts["passed"] else 0

    def write_junit(self, file: Path) -> None:
        from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

        verdicts = {"failed": Failure, "error": Error, "unsupported": Error, "skipped": Skipped, "uncompared": Skipped}
        suites: dict[str, list[TestCase]] = {}
        for result in self.results:
            suite = _xml_text(f"{result.op}.{result.soc}.{self.backend}")
            case = TestCase(_xml_text(result.case), suite, result.seconds)
            if result.status in verdicts:
                verdict = verdicts[result.status](_xml_text(result.message.partition("\n")[0]), result.status)
                verdict.text = _xml_text(result.message)
                case.result = [verdict]
            suites.setdefault(suite, []).append(case)
        report = JUnitXml("ascbuild")
        for name, cases in suites.items():
            element = TestSuite(name)
            element.add_testcases(cases)
            report.add_testsuite(element)
        report.update_statistics()
        with replacing(file) as temporary:
            report.write(str(temporary), pretty=True)


def _xml_text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\N{REPLACEMENT CHARACTER}" for c in text)
