"""Lays out a stand-in CANN install. See README.md."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from ascbuild.resources import CPU_INCLUDE, forwarding_headers
from ascbuild.socs import _table
from tests.standin.runtime import add_runtime
from tests.support.programs import need

HERE = Path(__file__).resolve().parent
CPU = f"{platform.machine()}-linux"

_HOST_HEADER = """#ifndef __CCE_AICORE__
#pragma GCC visibility push(default)
#include <ascbuild/host/prelude.h>
#endif
{includes}#ifndef __CCE_AICORE__
#pragma GCC visibility pop
#endif
"""
# Only a library of definitions shows op_build its operators.
_OP_ADD = """#if !defined(OP_TILING_LIB) && !defined(OP_PROTO_LIB)
#undef OP_ADD
#define OP_ADD(Type, ...)                                                                                         \\
    static const auto standinDefinition##Type =                                                                   \\
        ::ascbuild::host::DefinitionOf(#Type) = [](const char* name) -> ::ops::OpDef* { return new Type(name); }; \\
    __attribute__((used)) static const char standin_##Type[] = "@op_def " #Type
#endif
"""
# A setter of our op_def.h that does nothing: up to its name, its name, its first parameter's type, and the rest.
_IDLE_SETTER = re.compile(r"(Op(?:Param|Attr|)Def& (\w+)\()([^,=)]*)(.*\)) \{ return (\*this|\w+_); \}")
_API_HEADERS = {
    "acl.h": ["acl/acl.h"],
    "acl_meta.h": ["aclnn/acl_meta.h", "aclnn/aclnn_base.h"],
    "plugins.h": ["register/register.h"],
    "opdev.h": [
        *(f"aclnn/opdev/{name}.h" for name in ("common_types", "make_op_executor", "op_dfx", "op_executor", "op_log")),
        *("aclnnop/aclnn_util.h", "aclnn_kernels/contiguous.h"),
    ],
}
# Like the real scripts, this one expands unset variables and runs a command that fails.
_SET_ENV = """export ASCEND_HOME_PATH={root} ASCEND_TOOLKIT_HOME={root}
export ASCEND_OPP_PATH={root}/opp ASCEND_AICPU_PATH={root}
grep -q driver /dev/null
export LD_LIBRARY_PATH={root}/lib64:$LD_LIBRARY_PATH
export PYTHONPATH={root}/python/site-packages:$PYTHONPATH
export PATH={root}/bin:$PATH:{compilers}
"""
# An interpreter with NumPy 2 is played by a script that sets this variable.
_NEEDS_NUMPY_1 = """import os
if os.environ.get("STANDIN_NUMPY") == "2":
    raise AttributeError("`np.float_` was removed in the NumPy 2.0 release")
"""


def make_toolkit(folder, version="9.1.0", *, atvoss=True):
    """Returns the root, as ASCEND_HOME_PATH names it."""
    need("g++", "make")
    is_new = not version.startswith("8.")
    release = Path(folder) / (f"cann-{version}" if is_new else f"ascend-toolkit/{version}")
    root = release.with_name("cann" if is_new else "latest")
    compilers = f"{CPU}/ccec_compiler/bin" if is_new else "compiler/ccec_compiler/bin"
    script = _SET_ENV.format(root=shlex.quote(str(root)), compilers=shlex.quote(str(root / compilers)))
    _write((release if is_new else release.parent) / "set_env.sh", script)
    _write(release / CPU / "ascend_toolkit_install.info", f"package_name=Ascend-cann-toolkit\nversion={version}\n")
    _write(release / "compiler/version.info", f"Version={version if is_new else '7.7.0.1.238'}\n")
    _write(release / "opp/scene.info", f"os=linux\narch={platform.machine()}\n")
    root.symlink_to(release.name)
    for name, soc in _table().items():
        if name == soc.chip and (is_new or soc.name != "ascend950"):
            _write(root / CPU / f"data/platform_config/{name}.ini", _platform_config(soc))
    programs = {f"{compilers}/{name}": "compilers" for name in ("bisheng", "ld.lld", "llvm-objdump", "llvm-objcopy")}
    programs |= {"bin/asc_opc" if is_new else "bin/opc": "opc", "tools/opbuild/op_build": "op_build"}
    for path, module in programs.items():
        _program(root, path, module)
    _python_package(root / "python/site-packages", is_new)
    _headers(root, is_new, atvoss)
    _libraries(root / "lib64", ["exe_graph", "tiling_api", *["mmpa"] * is_new])
    add_runtime(root)
    return root


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _platform_config(soc):
    return (
        f"[version]\nSoC_version={soc.chip}\nShort_SoC_version={soc.name.capitalize()}\nNpuArch={soc.npu_arch}\n\n"
        f"[SoCInfo]\nai_core_cnt={soc.cube_cores}\ncube_core_cnt={soc.cube_cores}\nvector_core_cnt={soc.vector_cores}\n\n"
        f"[AICoreSpec]\nub_size={soc.ub_bytes}\n"
    )


def _program(root, path, module):
    # The compilers need only the standard library, and -S starts faster.
    python = shlex.join([sys.executable, "-B", *["-S"] * (module == "compilers")])
    start = f"import sys; sys.path.insert(0, {str(HERE.parents[1])!r}); from tests.standin.{module} import main; main()"
    name = shlex.join([Path(path).name, str(root)])
    # The real operator compiler runs under $HI_PYTHON, and starts by importing its package.
    package = {"asc_opc": "asc_op_compile_base", "opc": "tbe"}.get(Path(path).name)
    first = f'${{HI_PYTHON:-python3}} -B -S -c "import {package}" || exit\n' if package else ""
    _write(root / path, f'#!/bin/sh\n{first}exec {python} -c {shlex.quote(start)} {name} "$@"\n')
    (root / path).chmod(0o755)


def _python_package(site, is_new):
    base, compiler = ("asc_op_compile_base", "asc_op_compiler") if is_new else ("tbe", "tikcpp")
    modules = {
        "__init__": "",
        "common/__init__": "",
        f"{compiler}/__init__": "OpInfo, compile_op",
        "common/buildcfg/__init__": "get_current_build_config",
        "common/register/__init__": "register_operator",
    }
    for module, names in modules.items():
        _write(site / base / f"{module}.py", f"from tests.standin.opc import {names}\n" if names else "")
    if not is_new:
        _write(site / "tbe/__init__.py", _NEEDS_NUMPY_1)


def _headers(root, is_new, atvoss):
    shutil.copytree(CPU_INCLUDE, root / "include")
    shutil.copy(HERE / "device.h", root / "include/standin_device.h")
    for spelling, includes in forwarding_headers().items():
        if spelling.startswith(("atvoss/", "op_kernel/")):
            place = f"{CPU}/pkg_inc/op_common" if atvoss else None
        elif "atvoss/" in spelling:
            place = None
        else:
            place = f"{CPU}/tikcpp/tikcfw" if "<ascbuild/kernel/" in includes else "include"
        if place:
            _write(root / place / spelling, _HOST_HEADER.format(includes=includes))
    shutil.copytree(HERE / "headers", root / "include/standin")
    for header, spellings in _API_HEADERS.items():
        for spelling in spellings:
            _write(root / "include" / spelling, f"#include <standin/{header}>\n")
    definitions = root / "include/ascbuild/host/op_def.h"
    definitions.write_text(_traced(definitions.read_text()))
    with (root / "include/register/tilingdata_base.h").open("a") as header:
        header.write("#include <standin/tiling_reflection.h>\n")
    with (root / "include/register/op_def_registry.h").open("a") as header:
        header.write(_OP_ADD)
    if is_new:
        (root / CPU / "asc/include").mkdir(parents=True)
        _write(root / "include/version/asc_devkit_version.h", "#define ASC_DEVKIT_VERSION 90100000\n")


def _traced(text):
    """Our op_def.h, with each call that makes an aclnn function's signature told to op_build."""

    def setter(found):
        head, method, first, rest, result = found.groups()
        named, traced = (f"{first} value", f'"{method}", value') if first else ("", f'"{method}"')
        return f"{head}{named}{rest} {{ standin::trace({traced}); return {result}; }}"

    # libregister.so defines the two that take only a name.
    text = re.sub(
        r"OpParamDef& (In|Out)put\(const char\* name\);",
        lambda found: (
            f"OpParamDef& {found[1]}put(const char* name, int = 0) {{ "
            f'standin::trace("{found[1]}put", name); return {found[1].lower()}puts_[name]; }}'
        ),
        text,
    )
    return "#include <standin/definition_trace.h>\n" + _IDLE_SETTER.sub(setter, text)


def _libraries(folder, names):
    folder.mkdir(exist_ok=True)
    first = folder / f"lib{names[0]}.so"
    subprocess.run(["g++", "-shared", "-nostdlib", "-x", "c", os.devnull, "-o", first], check=True)
    for name in names[1:]:
        shutil.copy(first, folder / f"lib{name}.so")
    (folder / "librt2_registry.a").write_bytes(b"!<arch>\n")
