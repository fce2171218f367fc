"""What the check of the device compiler's rules reads of a program."""

from collections.abc import Iterable

from ascbuild.builder.places import Places
from ascbuild.builder.programs.plan import PlannedUnit
from ascbuild.builder.rules import Subject
from ascbuild.socs import Soc
from ascbuild.source.rules.table import PURE_SIMT

# As in reader/rules.cpp.j2, its marks tell that the source has left the keywords as they were.
_PROBE = "#ifndef ASCBUILD_NO_DEVICE_RULES\n__aicore__ void ascbuild_entries(__gm__ uint8_t*) {}\n#endif\n"


def subjects_of(units: Iterable[PlannedUnit], soc: Soc, places: Places) -> list[Subject]:
    subjects = []
    for one in units:
        if one.unit.language == "asc":
            subject = _subject(one, soc, places)
            subjects += [subject, *[subject.for_cube()] * (one.survey.has_cube_side and soc.split_cores)]
    return subjects


def _subject(planned: PlannedUnit, soc: Soc, places: Places) -> Subject:
    """Host code is read too, for the instances of kernels that it launches."""
    options = planned.options
    names = (*options.includes, str(planned.unit.source))
    # An include has no escapes.
    text = "".join(f"#include <{name}>\n" if '"' in name else f'#include "{name}"\n' for name in names) + _PROBE
    macros = {name: value for name, value in options.macros.items() if value is not None}
    macros = (
        soc.kernel_macros
        | {"__NPU_DEVICE__": "1", "__CCE__": "1"}
        | macros
        | ({PURE_SIMT: "1"} if options.is_simt else {})
    )
    return Subject(soc, text, tuple(options.include_dirs), tuple(macros.items()), places, planned.survey.with_launches)
