"""Which generated cases a signature gets."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ascbuild.backends.signatures import Signature, signatures
from ascbuild.settings import DEFAULT_MAX_ELEMENTS
from ascbuild.testing import generation
from ascbuild.testing.cases import Case, leading_dtype
from ascbuild.testing.data import bounds
from ascbuild.testing.generation import TINY_ELEMENTS, named, uniform_case, with_unusual_values
from ascbuild.testing.search.catalogue import Catalogue, Point, is_modest
from ascbuild.testing.search.forms import Form
from ascbuild.testing.search.guessing import Guesser
from ascbuild.testing.search.seeds import from_example
from ascbuild.testing.search.steering import for_other_keys

_MOST_EXAMPLES = 3
_EXAMPLE_ELEMENTS = 1 << 18
_ORDINARY = 10_000
_NO_CASE = "found no valid case; give one by `shapes`, `attrs` and `inputs` in ascbuild.toml, or in a case file"


def cases_for(catalogue: Catalogue, signature: Signature) -> list[Case]:
    known, forms = catalogue.known, catalogue.forms_in(signature)
    if catalogue.search.rows:
        return [replace(case, is_extra=True) for case in _additions(catalogue, signature)] if forms else []
    if not known.forms:
        return generation.unchecked_cases(catalogue.job, signature) or [_dead_end(catalogue, signature)]
    cases = _uniform(catalogue, signature) if known.uniform_ranks else []
    if not forms:
        # It shows why the operator refuses.
        case = catalogue.in_dtypes(known.forms[0], signature).at({})
        return cases or [named(case, signature)] * catalogue.runs_as(case, signature)
    if not (known.counts_only and 1 in known.uniform_ranks):
        cases += swept(catalogue, forms[0], signature, has_unusual=not cases)
    cases += _twins(catalogue, forms[0], signature)
    more = list(_examples(catalogue, signature))
    for form in (*forms[1:], *catalogue.variations_in(signature)) if _is_first(catalogue, signature) else ():
        more += [(form, case) for case in catalogue.sweep(form, signature).few()[:2]]
    cases += catalogue.accepted(more, signature)
    return _distinct([*cases, *for_other_keys(catalogue, cases, signature)])


def swept(catalogue: Catalogue, form: Form, signature: Signature, has_unusual: bool = True) -> list[Case]:
    """Sizes that host code refuses stay among them, so that the report shows it."""
    sweep, oracle = catalogue.sweep(form, signature), catalogue.oracle
    if not _is_first(catalogue, signature):
        return catalogue.accepted([(form, case) for case in sweep.few()], signature)
    cases = [catalogue.named(form, case, signature) for case in (*sweep.few(), *sweep.edges(), *sweep.large())]
    cases = [case for case, reply in zip(cases, oracle.ask(cases), strict=True) if is_modest(case, reply)]
    cases += [named(case, signature) for case in sweep.empty() if oracle.reply(case)]
    if has_unusual:
        # What a NaN does to a maximum or a mean is seldom meant by whoever wrote the golden.
        usual = sweep.usual()
        shapes = {*(spec.shape for spec in usual.drawn.values()), *oracle.reply(usual).outputs}
        is_elementwise = sum(math.prod(shape) > 1 for shape in shapes) == 1 and oracle.reply(usual).elements > 1
        cases += with_unusual_values(usual, signature, catalogue.job, is_elementwise)
    return _distinct(cases)


def _uniform(catalogue: Catalogue, signature: Signature) -> list[Case]:
    def case(shape: tuple[int, ...]) -> Case:
        return catalogue.with_contents(uniform_case(job, signature, shape), signature)

    job, known = catalogue.job, catalogue.known
    shapes = (shape for shape in generation.usual_shapes(job, signature) if len(shape) in known.uniform_ranks)
    usual = case(generation.SPECIAL_SHAPE)
    if not any(catalogue.oracle.ask([usual, *usual.fallbacks])):
        usual = catalogue.sweep(catalogue.in_dtypes(known.forms[0], signature), signature).usual()
    return [*map(case, dict.fromkeys(shapes)), *with_unusual_values(usual, signature, job, True)]


def _additions(catalogue: Catalogue, signature: Signature) -> list[Case]:
    """What the case files leave out: ordinary data of some size, the user's ranges, many tiles, and tiling keys."""
    target, running, form = catalogue.target, catalogue.search.running, catalogue.forms_in(signature)[0]
    dtype, sweep = leading_dtype(target, signature), catalogue.sweep(form, signature)
    rows = [row for row in running if row.dtype_in(target) == dtype]
    searching = list(filter(_is_searching, rows))
    wanted = sweep.few() if catalogue.job.settings.ranges or not searching else []
    wanted += [case for case in sweep.large() if all(case.elements > 2 * row.elements for row in searching)]
    points = [(form, case) for case in wanted] + ([] if searching else _refilled(catalogue, signature))
    cases = [*catalogue.accepted(points, signature), *_twins(catalogue, form, signature)]
    return _distinct([*cases, *for_other_keys(catalogue, [*rows, *cases], signature)])


def _refilled(catalogue: Catalogue, signature: Signature) -> list[Point]:
    """The largest row, with ordinary data. Its sizes may keep a relation that no form can state, as a bit mask's do."""
    rows = [row for row in catalogue.search.rows if TINY_ELEMENTS < row.elements <= DEFAULT_MAX_ELEMENTS]
    own = [row for row in rows if catalogue.runs_as(row, signature) and catalogue.oracle.reply(row).launches]
    forms = [catalogue.in_dtypes(Form(row, tag="refilled"), signature) for row in own[-1:]]
    return [(form, form.at({})) for form in forms]


def _twins(catalogue: Catalogue, form: Form, signature: Signature) -> list[Case]:
    """One number from two like inputs may only say that they differ, which any random pair does, however it is read."""
    if catalogue.job.settings.ranges or len(form.at({}).drawn) != 2:
        return []
    cases, sweep = [], catalogue.sweep(form, signature)
    for case in (*sweep.few()[-1:], *sweep.large()):
        if len(case.drawn) == 2 and catalogue.oracle.reply(case).elements == 1:
            (first, one), (second, other) = case.drawn.items()
            if one == other:
                twinned = case.with_inputs({second: replace(other, twin=first)})
                cases += catalogue.accepted([(replace(form, tag="equal"), twinned)], signature)
    return cases


def _is_searching(row: Case) -> bool:
    """It has several rows of some length, and values that neither overflow nor vanish."""
    shape = max((spec.shape for spec in row.drawn.values()), key=math.prod, default=())
    limits = (bound for spec in row.drawn.values() for bound in bounds(spec.value_range) if bound is not None)
    # A factor of zero hides all the other inputs.
    has_zeros = any(bounds(spec.value_range) == (0, 0) for spec in row.drawn.values())
    is_ordinary = (
        row.has_varied_data and not has_zeros and 1 / _ORDINARY < max(map(abs, limits), default=1) <= _ORDINARY
    )
    return is_ordinary and math.prod(shape) > TINY_ELEMENTS and (len(shape) == 1 or max(shape) < math.prod(shape))


def _examples(catalogue: Catalogue, signature: Signature) -> Iterator[Point]:
    own = [seed for seed in catalogue.known.spare if catalogue.runs_as(seed, signature)]
    for seed in [seed for seed in own if seed.elements <= _EXAMPLE_ELEMENTS][:_MOST_EXAMPLES]:
        if catalogue.oracle.accepts(seed):
            yield (form := catalogue.in_dtypes(Form(seed), signature)), form.at({})


def _is_first(catalogue: Catalogue, signature: Signature) -> bool:
    """Of those with its leading dtype that the operator takes. Others, such as wider indices, get fewer cases."""
    target = catalogue.target
    alike = (one for one in signatures(target) if leading_dtype(target, one) == leading_dtype(target, signature))
    return next((one for one in alike if catalogue.forms_in(one)), signature) == signature


def _dead_end(catalogue: Catalogue, signature: Signature) -> Case:
    job, oracle = catalogue.job, catalogue.oracle
    tried = [seed for example in catalogue.search.examples[:1] for seed in from_example(job, example, [signature])]
    refusal = oracle.reply(tried[0] if tried else Guesser(oracle, signature, catalogue.texts).first_try).refusal
    obstacle = "skipped", f"{_NO_CASE}\n{refusal}"
    return uniform_case(job, signature, (1,)).everywhere(name=generation.prefix_of(signature), obstacle=obstacle)


def _distinct(cases: Iterable[Case]) -> list[Case]:
    found: dict[str, Case] = {}
    for case in cases:
        found.setdefault(repr((case.inputs, case.attrs, case.formats)), case)
    return list(found.values())
