"""Build a program of a test's own from source text, and run it. Tests get one as the fixture `build_program`."""

from dataclasses import dataclass
from pathlib import Path

from ascbuild.backends.cpu.program import run_program
from ascbuild.backends.programs import Invocation
from ascbuild.builder.build import Builder
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.folder import create
from ascbuild.builder.programs.build import BuiltProgram, build_programs
from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.files import write_file
from ascbuild.operators import Tree
from ascbuild.progress import Progress
from ascbuild.socs import find_soc

LANGUAGES = {".asc": "asc", ".cpp": "c++", ".c": "c"}


@dataclass(frozen=True)
class Program:
    built: BuiltProgram
    folder: Path
    """It holds the sources, and the program runs there."""

    def run(self, *arguments, check=True, timeout=60):
        """Its `Ending`."""
        built = self.built
        invocation = Invocation(list(map(str, arguments)), self.folder, timeout, check)
        return run_program(built.executable, built.recipe.soc, built.places, invocation)

    def output(self, *arguments):
        """What it printed, in a run that must end well."""
        ending = self.run(*arguments)
        assert (ending.status, ending.findings) == (0, ()), ending
        return ending.output

    def line_of(self, text, file="main.asc"):
        """The number of the one line that has this text."""
        lines = (self.folder / file).read_text(errors="replace").split("\n")
        (number,) = (number for number, line in enumerate(lines, 1) if text in line)
        return number


class ProgramBuilder:
    def __init__(self, build_dir, temporary):
        self.build_dir, self.temporary = build_dir, temporary
        create(build_dir)

    def __call__(self, sources, soc="ascend910b", **settings):
        """It raises the error of a build that fails. See `recipe`."""
        recipe = self.recipe(sources, soc, **settings)
        (built,) = self.build(recipe).programs
        if built.error:
            raise built.error
        return Program(built, recipe.home)

    def recipe(self, sources, soc="ascend910b", options=(), defines=(), stubs=(), **fields):
        """`sources` is the text of main.asc, or the texts of files by name. `stubs` are those in an ascendc_library."""
        home = self.temporary.mktemp("program").resolve()
        units = []
        for name, text in ({"main.asc": sources} if isinstance(sources, str | bytes) else sources).items():
            write_file(home / name, text)
            if language := "asc" if name in stubs else LANGUAGES.get(Path(name).suffix):
                units.append(
                    Unit(home / name, language, (), tuple(defines), tuple(options), "kernels" * (name in stubs))
                )
        return Recipe("demo", home, find_soc(soc), tuple(units), **fields)

    def build(self, *recipes):
        """Many in one build take less time than each in its own."""
        root = recipes[0].home if len(recipes) == 1 else recipes[0].home.parent
        driver = CpuDriver(find_compiler(self.build_dir / "cpu"), root, self.build_dir)
        driver.watches_threads = True
        with Tree(root, self.build_dir) as tree:
            return build_programs(Builder(tree, self.build_dir, Progress()), driver, recipes)
