"""The libraries that the operators of a package share: tiling, graph prototypes, aclnn functions and plugins."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.host_code import SHAPE_LIBRARY, TILING_LIBRARY, HostCode, label, sources_for
from ascbuild.builder.cann.part_sources import API, FRAMEWORK, GRAPH, PartSources, TreeSources
from ascbuild.builder.cann.staging import stage_headers
from ascbuild.builder.plan import Job, JobPlan, merged
from ascbuild.builder.step import Step
from ascbuild.errors import OperatorError
from ascbuild.operators.aclnn import headers_of

API_LIBRARY = "libcust_opapi.so"
PROTOTYPES = "op_proto.h"
PLUGIN_LIBRARIES = {
    "tensorflow": "libcust_tf_parsers.so",
    "onnx": "libcust_onnx_parsers.so",
    "caffe": "libcust_caffe_parsers.so",
}
_PROTOTYPE = re.compile(rb"\bREG_OP\s*\(\s*(\w+)")
_INNER = re.compile(rb"\baclnnInner(\w+)GetWorkspaceSize\b")
_DEFINED = re.compile(rb"\baclnnStatus\s+aclnn(\w+)GetWorkspaceSize\s*\([^;{}]*\{")
_PUBLIC = re.compile(rb"\bacl(?!nnInner)\w+GetWorkspaceSize\s*\(")


@dataclass(frozen=True)
class _Generated:
    """One run of op_build."""

    plan: JobPlan
    folder: Path
    files: tuple[str, ...]


class PackageCode:
    def __init__(self, host_code: HostCode, jobs: Sequence[Job], parts: Collection[str], folder: Path) -> None:
        self._code, self._toolkit, self._jobs, self._folder = host_code, host_code.toolkit, jobs, folder
        tree = TreeSources()
        # An operator's parts are the same for every SoC.
        operators = {job.target.operator: job for job in reversed(jobs)}
        self._parts = {
            name: [(job, PartSources(job.target, name, tree)) for job in reversed(operators.values()) if name in parts]
            for name in toolchain().parts
        }

    def plan(self, api_jobs: Sequence[Job]) -> JobPlan:
        """`host_outputs` has, as far as they exist: "tiling", "shape", "api" and each framework's plugins by its name.

        Headers go by `api/` or `shape/` and then their path below the folder that callers search.
        """
        wrapped, stated = self._names(API, _INNER), self._names(GRAPH, _PROTOTYPE)
        # Some CMake files ask for a generated function though there is a hand-written one.
        taken = self._names(API, _DEFINED) | {header.name for _, own in self._parts[API] for header in own.headers}
        public = [job for job in api_jobs if taken.isdisjoint([job.target.operator.type, *headers_of(job.target)])]
        inner = [
            replace(job, target=replace(job.target, aclnn_type="aclnn_inner"))
            for job in self._jobs
            if any(re.fullmatch(rf"{job.target.operator.type}(V\d+)?(Tensor)?", name) for name in wrapped)
        ]
        unstated = [job for job in self._jobs if self._parts[GRAPH] and job.target.operator.type not in stated]
        if "op_build" not in self._toolkit.tools:
            public, unstated = [], []
        functions = self._generate(public, "aclnn")
        # A run writes the prototypes of all its operators.
        prototypes = functions if unstated == public else self._generate(unstated, "")
        tiling = self._code.library(self._jobs, "tiling", self._folder / TILING_LIBRARY)
        api = self._api(functions, self._generate(inner, "aclnnInner"))
        return merged([tiling, self._graph(prototypes if unstated else None), api, self._plugins()])

    def _names(self, part: str, pattern: re.Pattern[bytes]) -> set[str]:
        files = {file for _, own in self._parts[part] for file in (*own.own(), *own.headers)}
        return {name.decode() for file in files for name in pattern.findall(file.read_bytes())}

    def _generate(self, jobs: Sequence[Job], prefix: str) -> _Generated | None:
        """With no prefix for its functions, op_build writes only prototypes."""
        if not jobs:
            return None
        home = self._folder / (prefix or "prototypes")
        definitions = self._code.library(jobs, "definition", home / "libascend_all_ops.so")
        library, folder = str(definitions.host_outputs["definition"]), home / "generated"
        headers = sorted({header for job in jobs for header in headers_of(job.target)}) if prefix else []
        names = [*headers, *(header.removesuffix(".h") + ".cpp" for header in headers), PROTOTYPES, "op_proto.cc"]
        variables = toolchain().host.op_build_environment | {
            "OPS_ACLNN_GEN": str(int(bool(prefix))),
            "OPS_PROJECT_NAME": prefix or "aclnn",
            "OPS_PRODUCT_NAME": ";".join(sorted({job.soc.name for job in jobs})),
        }
        step = self._toolkit.step(
            label(jobs, f"{prefix or 'prototype'} sources"),
            [self._toolkit.tool("op_build"), library, str(folder)],
            [library],
            [folder / name for name in names],
            tool=self._toolkit.fingerprint + repr(variables),
            environment=tuple((self._toolkit.build_environment | variables).items()),
            folder=str(folder),
            empties_folder=True,
        )
        return _Generated(replace(definitions, steps=(*definitions.steps, step), host_outputs={}), folder, step.outputs)

    def _compile_generated(self, run: _Generated, suffix: str, part: str) -> list[Step]:
        objects = {
            file: run.folder.with_name(f"{file.stem}.o") for file in map(Path, run.files) if file.suffix == suffix
        }
        flags = self._flags(part)
        return [self._code.compile(one.name, one, run.folder, out, run.files, flags) for one, out in objects.items()]

    def _api(self, public: _Generated | None, inner: _Generated | None) -> JobPlan:
        runs = [run for run in (public, inner) if run]
        generated = [step for run in runs for step in self._compile_generated(run, ".cpp", API)]
        sources = {source: owner for owner in self._parts[API] for source in owner[1].own()}
        if not generated and not sources:
            return merged([])
        linked = self._library("api", API, self._folder / API_LIBRARY, sources, generated, runs)
        headers = {Path(file).name: Path(file) for file in (public.files if public else ()) if file.endswith(".h")}
        headers.pop(PROTOTYPES, None)
        named = replace(merged([]), host_outputs={f"api/{name}": file for name, file in headers.items()})
        return merged([*(run.plan for run in runs), linked, named, self._headers("api", API, _PUBLIC)])

    def _graph(self, prototypes: _Generated | None) -> JobPlan:
        """Shape inference, with all else that the graph engine loads."""
        usual = self._code.objects(self._jobs, "shape")
        generated = self._compile_generated(prototypes, ".cc", GRAPH) if prototypes else []
        taken = {source for job in self._jobs for source in sources_for(job, "shape")}
        sources = {
            source: (job, own)
            for job, own in self._parts[GRAPH]
            for source in (*own.own(), *(header for header in own.headers if _PROTOTYPE.search(header.read_bytes())))
            if source not in taken
        }
        if not (usual.steps or generated or sources):
            return usual
        linked = self._library("shape", GRAPH, self._folder / SHAPE_LIBRARY, sources, [*usual.steps, *generated])
        named = {f"shape/{PROTOTYPES}": prototypes.folder / PROTOTYPES} if prototypes else {}
        first = replace(prototypes.plan if prototypes else merged([]), host_outputs=named)
        return merged([first, usual, linked, self._headers("shape", GRAPH, _PROTOTYPE)])

    def _plugins(self) -> JobPlan:
        chosen = defaultdict[str, dict[Path, tuple[Job, PartSources]]](dict)
        for job, own in self._parts[FRAMEWORK]:
            for source in own.own():
                for name in own.frameworks(source):
                    chosen[name][source] = job, own
        return merged(
            self._library(name, FRAMEWORK, self._folder / PLUGIN_LIBRARIES[name], sources)
            for name, sources in sorted(chosen.items())
        )

    def _library(
        self,
        role: str,
        part: str,
        output: Path,
        sources: Mapping[Path, tuple[Job, PartSources]],
        compiled: Sequence[Step] = (),
        runs: Sequence[_Generated] = (),
    ) -> JobPlan:
        borrowed = {
            lent: (job, own)
            for job, own in reversed(self._parts[part])
            for lent in own.borrowed([source for source, (_, owner) in sources.items() if owner is own])
            if lent not in sources
        }
        own, lent = (
            merged(self._object(source, *some[source], part, runs) for source in sorted(some))
            for some in (sources, borrowed)
        )
        members = [*compiled, *own.steps]
        if lent.steps:
            objects, archive = [step.outputs[0] for step in lent.steps], output.with_name(f"borrowed-{role}.a")
            # With `q`, objects of one name do not replace each other.
            argv = [self._toolkit.tool("ar"), "qcsD", str(archive), *objects]
            members.append(self._toolkit.step(label(self._jobs, f"borrowed {role} code"), argv, objects, [archive]))
        name = label(self._jobs, f"{'aclnn' if part == API else role} library")
        link = self._code.link(name, members, output, toolchain().parts[part], registers=part != API)
        steps = (*members, replace(link, part=part if sources else ""))
        return merged([own, lent, JobPlan({}, steps, (), {role: output})])

    def _object(self, source: Path, job: Job, own: PartSources, part: str, runs: Sequence[_Generated]) -> JobPlan:
        stage = self._code.stage(job, source, own.include_dirs)
        wanted = [run for run in runs if any(Path(file).name in stage.foreign for file in run.files)]
        inputs = [*stage.inputs, *(file for run in wanted for file in run.files)]
        flags = [*(f"-I{run.folder}" for run in wanted), *self._flags(part), *job.settings.flags]
        # Other packages share the object, unless it reads what was generated for this one.
        output = self._folder / f"{stage.folder.parent.name}.o" if wanted else stage.folder.parent / f"{part}.o"
        name = f"{job.target.operator.name} {source.name}"
        step = self._code.compile(name, stage.entry, stage.folder, output, inputs, flags)
        return stage.plan(replace(step, part=part))

    def _headers(self, role: str, part: str, is_public: re.Pattern[bytes]) -> JobPlan:
        owners = [own for _, own in self._parts[part]]
        public = list(dict.fromkeys(one for own in owners for one in own.headers if is_public.search(one.read_bytes())))
        if not public:
            return merged([])
        names: dict[str, Path] = {}
        for header in public:
            if (other := names.setdefault(header.name, header)).read_bytes() != header.read_bytes():
                raise OperatorError(f"{other} and {header} would be one file in the package; rename one")
        include_dirs = list(dict.fromkeys(folder for own in owners for folder in own.include_dirs))
        stage = stage_headers([*names.values()], include_dirs, self._folder / f"{role}-headers")
        named = {f"{role}/{file.relative_to(stage.folder)}": file for file in stage.files}
        return replace(stage.plan(), host_outputs=named)

    def _flags(self, part: str) -> list[str]:
        described = toolchain().parts[part]
        return [*described.flags, *self._toolkit.include_flags(described.include_dirs, if_present=True)]
