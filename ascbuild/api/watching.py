"""Puts a finished build into the memory of its request."""

from collections.abc import Sequence

from ascbuild.api.remembering import Done, Memory
from ascbuild.api.reporting import artifacts_of
from ascbuild.api.workspace import Failure, Workspace
from ascbuild.builder.build import Build, BuiltJob
from ascbuild.builder.compile_commands import editor_files
from ascbuild.builder.evidence import watch_steps
from ascbuild.builder.ledger import Ledger
from ascbuild.builder.plan import Job
from ascbuild.builder.watch import Watch, Watcher
from ascbuild.files import walk
from ascbuild.resources import PACKAGE, TOOLCHAINS


def identity_of(job: Job) -> tuple[str, str, str, str]:
    operator = job.target.operator
    return str(operator.path), operator.name, operator.type, job.soc.name


def done_of(workspace: Workspace, built: BuiltJob) -> Done:
    steps = [step.outputs[0] for step in built.plan.steps] if built.plan else []
    artifacts = [(one.variant, str(one.path), one.sha256) for one in artifacts_of(workspace, built)]
    return Done(*identity_of(built.job), steps, artifacts, built.warnings)


def watch_build(
    workspace: Workspace, memory: Memory, build: Build, unplanned: Sequence[Failure], started: int, *, is_whole: bool
) -> None:
    """Unless the build `is_whole`, the memory already has the rest of the tree."""
    tree, common = workspace.tree, memory.common
    watcher = Watcher(common, workspace.build_dir, started)
    watches = {built.job.target.operator.path: Watch() for built in build.jobs}
    watches |= {failure.operator.path: Watch(is_trusted=False) for failure in unplanned if failure.operator}
    if is_whole:
        # Not the package's folders, which change as Python caches its modules.
        watcher.expect(common, [*map(str, PACKAGE.rglob("*.py")), *walk(TOOLCHAINS, ("",), ())])
        watcher.notice(common, [*tree.landmarks(besides=watches), str(workspace.settings.file)])
        watcher.note_presence(tree.repository_marks())
    watcher.notice(common, tree.shared_landmarks())
    watcher.renew(editor_files(workspace.build_dir))
    for folder, watch in watches.items():
        watcher.notice(watch, tree.landmarks_of(folder))
    watch_steps(build, Ledger(workspace.build_dir, workspace.hashes), watcher, watches)
    memory.folders |= {str(folder): watch for folder, watch in watches.items()}
    steps = memory.steps | {step.outputs[0]: step for step in build.steps}
    memory.steps = {name: steps[name] for job in memory.jobs for name in job.steps}
