"""`aclrtlaunch_NAME`, the host function that an `ascendc_library` has for each of its kernels."""

from ascbuild.builder.translator.kernels import parameters_of
from ascbuild.builder.translator.preprocessed import Preprocessed


def add_stubs(source: Preprocessed) -> dict[str, str]:
    """Gives the declaration of each, by its kernel's name. As in the toolkit's, a struct is passed by its address."""
    tokens, declarations = source.tokens, {}
    structs = {
        tokens[index + 1]
        for key in ("struct", "class")
        for index in tokens.find(key)
        if tokens[index + 2] in ("{", ":", "final")
    }
    structs.update(tokens[one.last - 1] for one in source.outline.declarations if tokens[one.last - 2] == "}")
    kernels = [one for one in source.outline.functions if one.is_kernel and one.body and "template" not in one.head]
    names = [kernel.name for kernel in kernels]
    for kernel in kernels:
        if names.count(kernel.name) > 1:
            continue
        declared, passed = ["uint32_t ascbuild_blocks", "void* ascbuild_stream"], []
        for position, (words, _) in enumerate(parameters_of(tokens, kernel)):
            kind, name = tokens.spelled(words), f"ascbuild_argument_{position}"
            if any(tokens[index] == "*" for index in words):
                declared.append(f"const void* {name}")
                passed.append(f"({kind}){name}")
            elif tokens[words[-1]] in structs:
                declared.append(f"const void* {name}")
                passed.append(f"*({kind}*){name}")
            else:
                declared.append(f"{kind} {name}")
                passed.append(name)
        head = f'extern "C" uint32_t aclrtlaunch_{kernel.name}({", ".join(declared)})'
        launch = "::ascbuild::program::Launch(::ascbuild::Site::here(), ascbuild_blocks, 0, ascbuild_stream)"
        tokens.append(kernel.last, f" {head} {{ return {launch}, {kernel.name}({', '.join(passed)}), 0; }}")
        declarations[kernel.name] = f"{head};\n"
    return declarations
