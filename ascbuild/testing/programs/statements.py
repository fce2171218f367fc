"""What a program or its checking script says of its own result. Many exit 0 whatever they find."""

import re
from pathlib import Path

from ascbuild.backends.programs import Ending
from ascbuild.hosts.base import status_text

_FAILURE = re.compile(
    r"(?i)(?<![\w/.-])(?:fail(?:s|ed|ure|ures)?|mismatch(?:es|ed)?|incorrect|wrong"
    r"|not (?:pass(?:ed)?|match|equal|correct|ok))(?![\w/-]|\.\w)"
    r"|\[error\]|\berror!|^\W*error\s*[:!]|\b(?:result|precision|accuracy|compare|check) error\s*(?:[!.]|$)"
    r"|\b(?:pass(?:ed)?|correct|match(?:es|ed)?|success) *[:=?] *(?:false|no)\W*$"
    r"|失败|[不未]通过|不一致|(?:结果|精度)(?:错误|不)"
)
# As in "3 passed, 0 failed", "mismatch count: 0" and "no failures".
_NONE = re.compile(
    r"(?i)(?:(?<![\w.=:#\[])(?<!case )(?<!test )(?<!index )(?<!scenario )(?<!core )(?<!block )0|\bno|\bwithout)"
    r"(?:/\d+)?(?: (?:test|case|element)(?:s|\(s\))?)? (?:fail|mismatch|incorrect|wrong)\w*"
    r"(?=\s*(?:$|[,.;)!]|found|out of))"
    r"|(?:fail|mismatch|incorrect|wrong)\w*(?: (?:count|num|number|elements|cases|tests|ratio|rate))?"
    r"\s*[:=]\s*0(?:\.0+)?%?(?![\w.])"
)
_SUCCESS = re.compile(
    r"(?i)(?<![\w/.-])(?<!\b0 )pass(?:ed|es)?(?![\w/-]|\.\w| *[:=]? *\d)|\[success\]|returned ok\b"
    r"|^\W*(?:success|ok|correct)\W*$|\bmismatch(?:es| count)\s*[:=]\s*0(?![\w.])"
    r"|(?:compar|verif|valid|check|accura|precision|\btest|\bresult).*"
    r"\b(?:succe(?:ss|ssful|ssfully|eded)|ok|correct|match(?:es|ed)?)\b"
    r"|\ball (?:\w+ )*(?:match|correct)|通过(?! *\w)|(?:验证|校验|比对|对比|测试|全部)(?:成功|通过)|结果(?:正确|一致)"
)
# Those words where they are no verdict, as in "forward pass", "pass rate" and "result saved successfully".
_NO_VERDICT = re.compile(
    r"(?i)\b(?:first|second|third|last|forward|backward|one|two|single|each|warm-?up|time|seconds) pass\w*"
    r"|\bpass(?:ed)? (?:rate|ratio|count|to|as|by|through)\b|\b(?:ok|correct|match\w*) *[:=] *0\W*$"
    r"|\b(?:writ|wrote|sav|read|load|cop[yi]|dump|generat|creat|alloc|init|launch)(?:(?!compar|verif|check).)*succe\w+"
)
_LONGEST_LINE = 1000


def fault_of(ending: Ending, root: Path) -> str | None:
    """What shows that a run went wrong, with no golden needed."""
    if ending.findings:
        return "\n".join(finding.describe(root) for finding in ending.findings)
    if line := stated_failure(ending.output):
        return f"the program says that it failed: {line}"
    return f"the program ended with {status_text(ending.status)}" if ending.status else None


def stated_failure(output: str) -> str | None:
    """The first line that says so."""
    return next((line for line in _lines(output) if _FAILURE.search(_NONE.sub("", line))), None)


def states_success(output: str) -> bool:
    return any(_SUCCESS.search(_NO_VERDICT.sub("", line)) for line in _lines(output))


def _lines(output: str) -> list[str]:
    return [line.strip()[:_LONGEST_LINE] for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines()]
