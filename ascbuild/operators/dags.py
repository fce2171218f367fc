"""The DAGs that one variant's entry function uses, under all of its keys."""

from ascbuild.operators.kernels import kernel_macros
from ascbuild.operators.model import Kernel, Target, TilingField, Variant
from ascbuild.socs import Soc
from ascbuild.source import Dag, Reader


def read_dags(reader: Reader, target: Target, variant: Variant, kernel: Kernel, soc: Soc) -> tuple[Dag, ...]:
    if not kernel.keys:
        return ()
    prologue = [
        f"struct {struct.name} {{ {' '.join(map(_member, struct.fields))} }};" for struct in kernel.host_structs
    ]
    prologue.append(f"#define ASCBUILD_TILING_STRUCT {kernel.keys[0].tiling_struct}")
    arguments = dict.fromkeys(", ".join(key.template_args) for key in kernel.keys)
    entries = [target.entry_function + (f"<{text}>" if text else "") for text in arguments]
    macros = kernel_macros(target, variant, soc)
    return tuple(reader.dags(target.entry_file, target.kernel_include_dirs, macros, "\n".join(prologue), entries))


def _member(field: TilingField) -> str:
    return f"{field.type} {field.name}{f'[{field.length}]' if field.length else ''};"
