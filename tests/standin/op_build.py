"""op_build. It runs a library's definitions, and writes aclnn functions that hand their arguments to libnnopbase.so."""

import ctypes
import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from ascbuild.errors import OperatorError
from ascbuild.operators.aclnn import functions_of
from ascbuild.operators.candidates import snake_case
from ascbuild.operators.enumerators import DTYPE_NAMES, OP_DEF
from ascbuild.operators.model import AttrDef, TensorDef
from tests.standin.programs import require_environment, start

_PRESENCE = {"1": "optional", "2": "required", "3": "dynamic", "4": "optional"}
_HEADER = """#pragma once
#include "aclnn/acl_meta.h"
#ifdef __cplusplus
extern "C" {{
#endif
{}#ifdef __cplusplus
}}
#endif
"""
_PLANNER = """{} {{
    const void* arguments[] = {{{}nullptr}};
    return standinPlan(R"json({})json", arguments, workspaceSize, executor);
}}
"""
_LAUNCHER = "{} {{ return standinRun(workspace, workspaceSize, executor, stream); }}\n"


def main():
    _, root, arguments, _ = start()
    require_environment(root)
    if len(arguments) != 2 or not Path(arguments[1]).is_dir():
        sys.exit("usage: op_build LIBRARY FOLDER")
    library, folder = map(Path, arguments)
    op_types = sorted({name.decode() for name in re.findall(rb"@op_def (\w+)\0", library.read_bytes())})
    if not op_types:
        sys.exit("[ERROR] No operator is registered!")
    try:
        ctypes.CDLL(library.absolute(), os.RTLD_NOW)
    except OSError as error:
        sys.exit(f"[ERROR] dlopen error : [{library}] : {error}")
    for op_type in op_types:
        try:
            _write_functions(_target(op_type), folder)
        except OperatorError as error:
            sys.exit(f"[ERROR] {error}")
    groups = {f"{snake_case(one)}_proto": [one] for one in op_types}
    is_separate = os.environ.get("OPS_PROTO_SEPARATE") == "1"
    for stem, members in (groups if is_separate else {"op_proto": op_types}).items():
        prototypes = "".join(f"REG_OP({one}).OP_END_FACTORY_REG({one})\n" for one in members)
        (folder / f"{stem}.h").write_text(f'#pragma once\n#include "graph/operator_reg.h"\n{prototypes}')
        marks = "".join(
            f'__attribute__((used)) static const char mark{one}[] = "@op_proto {one}";\n' for one in members
        )
        (folder / f"{stem}.{'cpp' if is_separate else 'cc'}").write_text(marks)


def _target(op_type):
    """What `functions_of` reads, from the calls that the compiled definition makes."""
    register = ctypes.CDLL("libregister.so")
    register.standin_definition.restype = ctypes.c_char_p
    sides, strict = {"Input": {}, "Output": {}, "Attr": {}}, False
    for method, *values in json.loads(register.standin_definition(op_type.encode())):
        if method in sides:
            side, name = sides[method], values[0]
            blank = AttrDef(name, "int", True) if method == "Attr" else TensorDef(name, "required", (), ())
            side.setdefault(name, blank)
        elif method == "FormatMatchMode":
            strict = values == ["1"]
        elif changes := _changes(method, values):
            side[name] = replace(side[name], **changes)
    inputs, outputs, attrs = (tuple(side.values()) for side in sides.values())
    return SimpleNamespace(
        operator=SimpleNamespace(name=op_type, type=op_type),
        aclnn_type="aclnn_inner" if os.environ.get("OPS_PROJECT_NAME") == "aclnnInner" else "aclnn",
        inputs=inputs,
        outputs=outputs,
        attrs=attrs,
        strict_formats=strict,
    )


def _changes(method, values):
    match method, values:
        case "ParamType", [option]:
            return {"presence": _PRESENCE[option]}
        case "AttrType", [option]:
            return {"required": option != "1"}
        case "DataType" | "DataTypeList", _:
            return {"dtypes": tuple(DTYPE_NAMES[int(number)] for number in values)}
        case "ValueDepend", [option]:
            return {"value_dependence": _PRESENCE.get(option, "")}
        case "Scalar" | "ScalarList", _:
            return {"scalar": snake_case(method)}
        case "To", [word]:
            return {"scalar_type": DTYPE_NAMES[int(word)]} if word.isdigit() else {"scalar_like": word}
        case "AutoContiguous" | "IgnoreContiguous", _:
            return {"contiguity": method.removesuffix("Contiguous").lower()}
        case "Version", [number]:
            return {"version": int(number)}
        case "OutputShapeDependOnCompute", _:
            return {"computed_shape": True}
    return {"type": OP_DEF.attr_types[method], "default": values} if method in OP_DEF.attr_types else None


def _write_functions(target, folder):
    if os.environ.get("OPS_ACLNN_GEN") == "0":
        stem = f"{os.environ.get('OPS_PROJECT_NAME', 'aclnn')}_{snake_case(target.operator.type)}"
        (folder / f"{stem}.h").touch(), (folder / f"{stem}.cpp").touch()
        return
    declared, defined = {}, {}
    for function in functions_of(target):
        planner, launcher = function.declarations
        addresses = "".join(f"&{parameter.name}, " for parameter in function.parameters)
        body = _PLANNER.format(planner, addresses, json.dumps(_definition(target, function)))
        declared.setdefault(function.header, {}).update(dict.fromkeys((planner, launcher)))
        defined.setdefault(function.header, {}).update(dict.fromkeys((body, _LAUNCHER.format(launcher))))
    for header, declarations in declared.items():
        (folder / header).write_text(_HEADER.format("".join(f"ACL_FUNC_VISIBILITY {one};\n" for one in declarations)))
        (folder / header).with_suffix(".cpp").write_text(f'#include "{header}"\n{"".join(defined[header])}')


def _definition(target, function):
    """As runtime_sources/aclnn/generated.h reads it: what does not apply is absent."""
    names = [tensor.name for tensor in target.inputs]
    given = {(one.role, one.index): (at, one.kind) for at, one in enumerate(function.parameters)}
    latest = {one.index: one.kind for one in functions_of(target)[-1].parameters if one.role == "attr"}

    def stated(**facts):
        return {name: value for name, value in facts.items() if value is not None and value is not False}

    def tensor(role, index, one):
        position, kind = given.get((role, index), (None, None))
        return stated(
            name=one.name,
            position=position,
            kind=kind,
            optional=one.presence == "optional",
            ignores_strides=one.contiguity == "ignore",
            computed=one.computed_shape,
            to=one.scalar_type.replace("float64", "double") or None,
            like=names.index(one.scalar_like) if one.scalar_like else None,
            updates=names.index(one.name) if role == "output" and one.name in names else None,
        )

    def attr(index, one):
        position, _ = given.get(("attr", index), (None, None))
        return stated(
            name=one.name, position=position, kind=latest[index], optional=not one.required, default=one.default
        )

    return stated(
        type=target.operator.type,
        inputs=[tensor("input", *pair) for pair in enumerate(target.inputs)],
        outputs=[tensor("output", *pair) for pair in enumerate(target.outputs)],
        attrs=[attr(*pair) for pair in enumerate(target.attrs)],
        auto_contiguous=any(one.contiguity == "auto" for one in target.inputs),
        strict_formats=target.strict_formats,
    )
