"""docs/calls.md and toolchains/cpu/api.toml say what the CPU headers declare.

After adding a call or a constraint, update them with `python -m tests.toolchains.test_calls_page`.
"""

import os
import re
import subprocess
import textwrap
from typing import get_args

from clang import cindex
from clang.cindex import CursorKind

from ascbuild.builder.missing import API_TABLE, api_table
from ascbuild.files import write_file
from ascbuild.resources import CPU_INCLUDE
from tests.support.projects import REPOSITORY
from tests.toolchains import constraint_tables

PAGE = REPOSITORY / "docs/calls.md"
GENERATED = "<!-- The rest is generated: python -m tests.toolchains.test_calls_page -->\n"
TYPES = {CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE, CursorKind.ENUM_DECL}
SCOPES = {"AscendC": "", "exported": "", "Reg": "Reg::", "Simt": "Simt::", "Std": "Std::"}


def declared(parent, prefix=""):
    for cursor in parent.get_children():
        if cursor.kind == CursorKind.NAMESPACE:
            # Our own namespaces matter only for the members that the vendor's classes inherit.
            ours = (prefix == "ours::" or cursor.spelling == "ascbuild") and cursor.spelling != "exported"
            yield prefix + cursor.spelling
            yield from declared(cursor, "ours::" if ours else SCOPES.get(cursor.spelling, prefix))
        elif cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from declared(cursor, prefix)
        else:
            yield prefix + cursor.spelling
            if cursor.kind in TYPES:
                yield from declared(cursor, ".")


def kernel_names():
    """Those of any chip."""
    options = (
        cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    )
    names = set()
    for arch in 3510, 2201:
        arguments = ["-xc++", "-std=c++17", f"-I{CPU_INCLUDE}", f"-D__NPU_ARCH__={arch}"]
        arguments += ["-include", str(CPU_INCLUDE / "ascbuild/kernel/matmul/api.h")]
        header = CPU_INCLUDE / "ascbuild/kernel/c_api/api.h"
        arguments += [f"-include{CPU_INCLUDE}/ascbuild/kernel/simt/groups.h"] * (arch == 3510)
        unit = cindex.Index.create().parse(str(header), arguments, options=options)
        assert [each.spelling for each in unit.diagnostics if each.severity >= each.Error] == []
        names.update(declared(unit.cursor))
    return names


def words_in(*folders, flags=()):
    """These headers need the standard library, which only a real compiler has, so every word in them counts."""
    headers = (header for folder in folders for header in sorted(CPU_INCLUDE.glob(f"ascbuild/{folder}/*.h")))
    source = "".join(f'#include "{header}"\n' for header in headers)
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-E", "-dD", *flags, f"-I{CPU_INCLUDE}", "-xc++", "-"]
    text = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    ours = (part for part in re.split(r"^# \d+ ", text, flags=re.MULTILINE) if part.startswith(f'"{CPU_INCLUDE}'))
    return {dot + word for part in ours for word in re.findall(r"\w+", part) for dot in ("", ".")}


def wrapped(words):
    return "".join(line + "\n" for line in textwrap.wrap(" ".join(words), 120))


def current_texts():
    kernel, host = kernel_names(), words_in("host")
    framework = words_in("host", "dag") | words_in("dag", flags=["-D__CCE_AICORE__=310", "-D__NPU_ARCH__=3510"])
    declared_for = {"Host calls": host, "Operator framework": framework}
    table = API_TABLE.read_text()
    page = PAGE.read_text().partition(GENERATED)[0] + GENERATED
    page += "\n## Names by family\n\n| Family | Implemented | Missing |\n|---|---|---|\n"
    families = ""
    for title, family in api_table().families.items():
        names = {*family.implemented.split(), *family.missing.split()}
        have = names & declared_for.get(title, kernel)
        families += f'[families."{title}"]\n'
        families += (
            f'implemented = """\n{wrapped(sorted(have))}"""\nmissing = """\n{wrapped(sorted(names - have))}"""\n\n'
        )
        listed, lacking = (sum(name[0] != "." for name in part) for part in (have, names - have))
        page += f"| {title} | {listed} | {lacking} |\n"
    table = table[: table.index("[families.")] + families + table[table.index("[headers]") :]
    return {API_TABLE: table, PAGE: page + constraint_counts()}


def constraint_counts():
    """A constraint counts once for each page that states it."""
    topics = get_args(constraint_tables.Topic)
    rows = [["Family", "Pages", *topics, "All"], ["---"] * (len(topics) + 3)]
    groups_of = {
        f"[{family}](../toolchains/cpu/constraints/{family}.toml)": list(groups.values())
        for family, groups in constraint_tables.families().items()
    }
    groups_of["All"] = [group for groups in groups_of.values() for group in groups]
    for title, groups in groups_of.items():
        stated = [one for group in groups for one in group.constraints * len(group.calls.split())]
        parts = [*([one for one in stated if one.topic == topic] for topic in topics), stated]
        cells = [f"{sum(not one.unchecked for one in part)}/{len(part)}" if part else "" for part in parts]
        pages = len({call for group in groups for call in group.calls.split()})
        rows.append([title, str(pages), *cells])
    return "\n## Checked, of the constraints stated\n\n" + "".join(f"|{'|'.join(row)}|\n" for row in rows)


def test_the_table_and_the_page_are_current():
    for file, text in current_texts().items():
        assert file.read_text() == text, "run: python -m tests.toolchains.test_calls_page"


if __name__ == "__main__":
    for file, text in constraint_tables.headers().items():
        write_file(file, text)
    for file, text in current_texts().items():
        write_file(file, text)
