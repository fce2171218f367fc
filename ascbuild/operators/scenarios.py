"""The ways in which a program is built and run: one for each value of its scenario variable."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.operators.instructions import MAKER, VERIFIER, Instructions, Words, expanded, read_instructions
from ascbuild.operators.programs import READMES, Program, project_text, text_of

_SCENARIO = re.compile(r"(?i)scenario|scene|case")
_CMAKE_SCENARIO = re.compile(r"\$\{(\w*(?:SCENARIO|TEST_?CASE|CASE_(?:NUM|ID))\w*)\}")
_NO_NUMBERS = re.compile(r"dav-\d+|\$\{\w+\}|\[[^\]]*\]|\d+\.\d+|`")
_NUMBER = r"(?<![A-Za-z_\d])(\d{1,2})(?![A-Za-z_\d])"
_RANGE = re.compile(rf"{_NUMBER}\s*(?:-|~|\.\.|to|到|至)\s*{_NUMBER}|between {_NUMBER} and {_NUMBER}")


@dataclass(frozen=True)
class Scenario:
    name: str
    """What tells it from the program's others. Empty if there are none."""
    variables: tuple[tuple[str, str], ...]
    """CMake's."""
    runs: tuple[Words, ...]
    """Each an executable's name and its arguments."""
    makers: tuple[Words, ...]
    """Each a script's name and its arguments. Empty where the folder does not give them, as for the next."""
    verifiers: tuple[Words, ...]
    is_in_build_folder: bool
    is_default: bool

    def for_arch(self, arch: int) -> "Scenario":
        """The instructions name the default arch, where a script needs to know it."""

        def changed(calls: Sequence[Words]) -> tuple[Words, ...]:
            return tuple(tuple(re.sub(r"\bdav-\d{4}$", f"dav-{arch}", word) for word in call) for call in calls)

        return replace(self, runs=changed(self.runs), makers=changed(self.makers), verifiers=changed(self.verifiers))


def find_script(program: Program, name: str) -> Path | None:
    places = (program.home / "scripts" / name, program.home / name)
    return next((place for place in places if text_of(place)), None)


def find_scenarios(program: Program, given: Mapping[str, str]) -> list[Scenario]:
    """`given` are the user's CMake variables, which narrow the choice."""
    blocks = read_instructions(program) or [_conventional(program)]
    agreeing = [one for one in blocks if any(one.variables.get(name) == value for name, value in given.items())]
    found: dict[object, Scenario] = {}
    for position, block in enumerate(agreeing or blocks):
        for scenario in _spread(program, block, given):
            key = (scenario.variables, scenario.makers)
            first = found.setdefault(key, replace(scenario, is_default=scenario.is_default and not position))
            found[key] = replace(first, runs=tuple(dict.fromkeys((*first.runs, *scenario.runs))))
    return _named(list(found.values()))


def _conventional(program: Program) -> Instructions:
    """With no instructions, a script's scenario option follows CMake's scenario variable."""
    # A script that goes by its own place makes its files in the program's folder.
    maker = find_script(program, MAKER)
    block = Instructions(is_in_build_folder=not (maker and "__file__" in text_of(maker)))
    if not (program.project and (found := _CMAKE_SCENARIO.search(text := project_text(program.home)))):
        return block
    name = found[1]
    default = re.search(rf'(?i:set)\s*\(\s*{name}\s+"?(\d+)', text)
    if values := [default[1]] if default else _values(program, name, block):
        block.shell, block.variables = {name: values[0]}, {name: f"${name}"}
        for script in (MAKER, VERIFIER):
            if option := next(_scenario_options(program, script), None):
                files = ("output/output.bin", "output/golden.bin") * (script == VERIFIER)
                block.scripts[script] = [(script, *files, *[option[0]] * option[0].startswith("-"), f"${name}")]
    return block


def _spread(program: Program, block: Instructions, given: Mapping[str, str]) -> Iterator[Scenario]:
    block = _with_variable(block)
    # A README may pass CMake's variable on under another name.
    shell = block.shell | {name: value for name, value in given.items() if name in block.shell}
    chosen = {text.strip("${}"): given[name] for name, text in block.variables.items() if name in given and "$" in text}
    shell |= chosen
    used = re.findall(r"\$\{?(\w+)", repr((block.variables, block.scripts, block.runs)))
    numbers = (name for name, value in block.shell.items() if value.isdecimal() and name in used)
    axis = next(filter(_SCENARIO.search, numbers), "")
    is_open = axis and axis not in given and axis not in chosen
    values = _values(program, axis, block) if is_open else []
    for value in values if shell.get(axis) in values else [shell.get(axis, "")]:
        known = shell | {axis: value}
        variables = {name: words[0] for name, text in block.variables.items() if (words := expanded([text], known))}
        makers, verifiers = (
            tuple(call for call in _known(block.scripts.get(role, ()), known) if find_script(program, call[0]))
            for role in (MAKER, VERIFIER)
        )
        runs = _known(block.runs, known)
        name = f"{axis}={value}" if axis else ""
        items = tuple(sorted((variables | dict(given)).items()))
        yield Scenario(name, items, runs, makers, verifiers, block.is_in_build_folder, value == shell.get(axis, ""))


def _known(calls: Sequence[Words], shell: Mapping[str, str]) -> tuple[Words, ...]:
    """Those whose arguments all have values. An executable's name may lack one."""
    return tuple(
        (*(expanded([name], shell) or [name]), *words)
        for name, *arguments in calls
        if (words := expanded(arguments, shell)) is not None
    )


def _with_variable(block: Instructions) -> Instructions:
    """Where a block spells its scenario's number out, a variable takes its place."""
    for name, value in block.variables.items():
        if value.isdecimal() and _SCENARIO.search(name) and name not in block.shell:
            scripts = {
                role: [_with_option(call, value, f"${name}") for call in calls] for role, calls in block.scripts.items()
            }
            variables = block.variables | {name: f"${name}"}
            return replace(block, shell=block.shell | {name: value}, variables=variables, scripts=scripts)
    return block


def _with_option(words: Words, old: str, new: str) -> Words:
    """Only the value of an option that is named for scenarios is replaced."""
    done = list(words)
    for position, word in enumerate(words):
        option, _, value = word.rpartition("=")
        if value == old and _SCENARIO.search(option or words[position - 1]):
            done[position] = f"{option}={new}" if option else new
    return tuple(done)


def _values(program: Program, name: str, block: Instructions) -> list[str]:
    """From the first description that gives several."""
    project, readmes = project_text(program.home), "\n".join(text_of(program.home / one) for one in READMES)
    descriptions = [
        *re.findall(rf"\b{name}\s+PROPERTY\s+STRINGS([^)]*)", project),
        *re.findall(rf'FATAL_ERROR\s+"(?:Invalid )?{name}\b[^"]*?(?:must be|Valid)([^"]*)"', project),
        *re.findall(rf'\b{name}\s+\S+\s+CACHE\s+STRING\s+"([^"]*)"', project),
        *re.findall(rf"(?m)^\s*\|[ `]*{name}[ `]*\|[ `]*(\d[^|\n]*)", readmes),
        *(described for _, described in _scenario_options(program, MAKER)),
        block.remarks.get(name, ""),
    ]
    return next((numbers for text in descriptions if len(numbers := _numbers(text)) > 1), [])


def _numbers(description: str) -> list[str]:
    """Of `1-4`, `0, 1 or 2`, or `0: plain, 1: in 16 tiles`."""
    text = _NO_NUMBERS.sub("", description)
    if len(labels := re.findall(rf"{_NUMBER}\s*[:\uff1a=]", text)) > 1:
        return sorted(set(labels), key=int)
    ends = [[int(end) for end in found if end] for found in _RANGE.findall(text)]
    numbers = {*map(int, re.findall(_NUMBER, text)), *(n for low, high in ends for n in range(low, high + 1))}
    return list(map(str, sorted(numbers)))


def _scenario_options(program: Program, script: str) -> Iterator[tuple[str, str]]:
    """The script's argparse options for a scenario, each with its choices or else its help."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(text_of(file) if (file := find_script(program, script)) else "")):
            match node:
                case ast.Call(ast.Attribute(attr="add_argument"), [ast.Constant(str(option)), *_], keywords):
                    if _SCENARIO.search(option):
                        given = {keyword.arg: keyword.value for keyword in keywords}
                        yield option, _described(given.get("choices") or given.get("help"))


def _described(node: ast.expr | None) -> str:
    match node:
        case ast.Call(ast.Name("range"), [ast.Constant(int(low)), ast.Constant(int(high))]):
            return f"{low}-{high - 1}"
        case ast.List(items) | ast.Tuple(items):
            return ", ".join(map(ast.unparse, items))
        case ast.Constant(str(text)):
            return text
    return ""


def _named(scenarios: Sequence[Scenario]) -> list[Scenario]:
    shared = set.intersection(*(set(one.variables) for one in scenarios))
    named: dict[str, Scenario] = {}
    for one in scenarios:
        words = dict.fromkeys([one.name, *(f"{n}={v}" for n, v in one.variables if (n, v) not in shared)])
        name = " ".join(filter(None, words))
        name = (
            " ".join(filter(None, (name, *(word for call in one.makers for word in call[1:]))))
            if name in named
            else name
        )
        named.setdefault(name, replace(one, name=name))
    return list(named.values())
