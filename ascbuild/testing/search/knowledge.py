"""The forms in which an operator can be called, from all that it says about itself."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ascbuild.backends.call import Shape, list_name
from ascbuild.backends.signatures import Signature, signatures
from ascbuild.dtypes import rarity
from ascbuild.operators.model import Target
from ascbuild.testing.cases import Case, leading_dtype
from ascbuild.testing.conventions import has_convention
from ascbuild.testing.generation import uniform_case, unset_arguments
from ascbuild.testing.search import seeds, variations
from ascbuild.testing.search.contents import filled
from ascbuild.testing.search.forms import Form, lead_of, numbers
from ascbuild.testing.search.guessing import LEADS, MANY_AXES, TINY_LEADS, Guess, Guesser
from ascbuild.testing.search.oracle import Oracle, Standing
from ascbuild.testing.search.relations import form_of, with_limits
from ascbuild.testing.search.request import Search

_SUREST = ("float32", "float16", "bfloat16", "int32")
_MOST_FORMS = 3
_MOST_TRIED = 6
_SECOND_THOUGHTS = 250
_UNWIELDY = 1 << 18


@dataclass(frozen=True)
class Knowledge:
    forms: list[Form] = field(default_factory=list)
    """The first is swept in full."""
    variations: list[Form] = field(default_factory=list)
    spare: list[Case] = field(default_factory=list)
    """The valid calls of its own tests, as they are."""
    uniform_ranks: frozenset[int] = frozenset()
    """Where its inputs may all have one shape, and its arguments go by their names, the ranks that it takes."""
    counts_only: bool = False
    """Tiling is the same for all shapes of one element count, and takes any count."""


def preferred_signatures(target: Target) -> list[Signature]:
    def doubt(signature: Signature) -> tuple[int, int]:
        dtype = leading_dtype(target, signature)
        return rarity(*signature.inputs, *signature.outputs), (*_SUREST, dtype).index(dtype)

    return sorted(signatures(target), key=doubt)


def learn(oracle: Oracle, search: Search, texts: Sequence[str]) -> Knowledge:
    """Its own tests come first, since they say what is meant, where host code only says what is checked."""
    job, preferred = oracle.job, preferred_signatures(oracle.target)
    examples = [seed for example in search.examples for seed in seeds.from_example(job, example, preferred)]
    spare = seeds.most_varied(oracle, search.rows) or seeds.most_varied(oracle, examples)
    forms = _forms(oracle, (seeds.in_best_signature(oracle, seed, preferred[0]) for seed in spare[:_MOST_TRIED]))
    is_usable = any(oracle.accepts(form.seed) and form.seed.elements <= _UNWIELDY for form in forms)
    may_be_uniform = not is_usable or (not search.rows and any(_is_uniform(form.seed) for form in forms))
    uniform = _uniform_seeds(oracle, preferred) if may_be_uniform else {}
    guess = None
    if uniform and (max(uniform) > 1 or len(uniform[1].drawn) < 2):
        first = uniform[min(uniform, key=lambda rank: (rank == 1, rank))]
        first = replace(first, unchecked=variations.unchecked_inputs(oracle, first) * (not is_usable))
        forms.insert(0, form_of(oracle, first))
    else:
        uniform = {}
        if not (is_usable and any(_rank(form.seed) > 1 for form in forms)):
            guess = _guess(oracle, preferred, texts, wants_more_axes=is_usable)
    if guess and (guess.standing == Standing.ACCEPTED or not forms):
        found = [replace(c, unchecked=variations.unchecked_inputs(oracle, c)) for c in (guess.case, *guess.others)]
        guessed = _forms(oracle, sorted(found, key=lambda case: _rank(case) < 2))
        forms = [*guessed, *forms]
        if _is_uniform(guess.case) and not guess.case.guessed.keys() - _conventional(oracle) and not is_usable:
            uniform = {_rank(case): case for case in found}
    return _completed(oracle, search, texts, Knowledge(forms, [], spare, frozenset(uniform))) if forms else Knowledge()


def _completed(oracle: Oracle, search: Search, texts: Sequence[str], known: Knowledge) -> Knowledge:
    known.forms[0] = with_limits(oracle, known.forms[0])
    first = filled(oracle, known.forms[0], search.hulls)
    varied = [*variations.with_other_attrs(oracle, first, texts)]
    if search.rows:
        # The rows know which attributes call for an optional input, and host code may not check it.
        varied *= len(set(map(list_name, first.seed.inputs))) == len(oracle.target.inputs)
    else:
        varied += variations.with_optional_inputs(oracle, first, known.forms)
    broadcasts = variations.broadcast(oracle, first) if _is_uniform(first.seed) and not search.rows else []
    if broadcasts:
        # Shape inference has said what other shapes mean.
        known.forms[0] = replace(known.forms[0], seed=replace(known.forms[0].seed, unchecked=()))
        varied = [replace(form, seed=replace(form.seed, unchecked=())) for form in (*varied, *broadcasts)]
    if any(term.symbol for content in first.contents.values() for term in content.highs):
        return replace(known, variations=varied, uniform_ranks=frozenset())
    counts_only = _counts_only(oracle, first)
    # Where only the count matters, other ranks add nothing.
    others = [form for form in known.forms[1:] if not (counts_only and _is_like(form.seed, first.seed))]
    return replace(known, forms=[known.forms[0], *others], variations=varied, counts_only=counts_only)


def _forms(oracle: Oracle, found: Iterator[Case] | Sequence[Case]) -> list[Form]:
    """Those that the golden takes, if it takes any, and of them first those that can grow."""
    forms: list[Form] = []
    for seed in found:
        form = form_of(oracle, seed)
        bare = seeds.without_output_shapes(oracle, form.seed)
        if bare.output_shapes != form.seed.output_shapes and oracle.accepts(bare, Standing.GOLDEN_RAISES):
            form = replace(form, seed=bare, terms={s: term for s, term in form.terms.items() if s.kind != "output"})
        form = replace(form, seed=replace(form.seed, unchecked=seed.unchecked or _loose_inputs(oracle, form)))
        if all((form.seed, form.terms) != (other.seed, other.terms) for other in forms):
            forms.append(form)
        if sum(oracle.accepts(form.seed) for form in forms) == _MOST_FORMS:
            break
    kept = [form for form in forms if oracle.accepts(form.seed, Standing.SIZES_DIFFER)] or forms
    return sorted(kept, key=lambda form: (form.seed.elements > _UNWIELDY, -min(len(form.axes), 2)))[:_MOST_FORMS]


def _loose_inputs(oracle: Oracle, form: Form) -> tuple[str, ...]:
    """A test of its own shows which axes go together. It does not show how a size follows from others, as a mask's."""
    lead = lead_of(form.seed)
    shared = {term.symbol for slot, term in form.terms.items() if slot.name == lead}
    own = (slot for slot, size in numbers(form.seed).items() if slot.kind == "input" and slot.name != lead and size > 1)
    loose = {slot.name for slot in own if form.term(slot).symbol not in shared}
    return tuple(name for name in variations.unchecked_inputs(oracle, form.seed) if name in loose) if loose else ()


def _uniform_seeds(oracle: Oracle, preferred: Sequence[Signature]) -> dict[int, Case]:
    """By rank. Sizes that disagree with the golden's are a fault to report, not a reason to look further."""
    if not all(map(has_convention, unset_arguments(oracle.job))):
        return {}
    found = {}
    for signature in _distinct(oracle.target, preferred):
        for lead in LEADS:
            case = uniform_case(oracle.job, signature, lead)
            guesses = [replace(guess, fallbacks=(), name="", shape=None) for guess in (case, *case.fallbacks)]
            if (position := oracle.first(guesses, Standing.SIZES_DIFFER)) is not None:
                found[len(lead)] = guesses[position]
        if found:
            break
    # An index that must be in range, or a size that the golden would broadcast, is no proof of one shape.
    is_plain = len(unset_arguments(oracle.job)) == 0 or any(oracle.accepts(case) for case in found.values())
    return found if is_plain else {}


def _guess(oracle: Oracle, preferred: Sequence[Signature], texts: Sequence[str], wants_more_axes: bool) -> Guess | None:
    def search(signature: Signature, leads: Sequence[Shape] | None = None, most: int | None = None) -> Guess | None:
        return Guesser(oracle, signature, texts, leads).search(most)

    guess = None if wants_more_axes else search(preferred[0])
    for signature in _distinct(oracle.target, preferred)[1:] * (not (guess or wants_more_axes)):
        guess = guess or search(signature, None, _SECOND_THOUGHTS)
    signature = guess.case.signature(oracle.target) if guess else preferred[0]
    if wants_more_axes or (guess and guess.standing == Standing.ACCEPTED and _rank(guess.case) < 2):
        # With one axis, a row and a whole tensor are the same, and a case has one row.
        deeper = search(signature, MANY_AXES, _SECOND_THOUGHTS)
        return deeper if deeper and deeper.standing == Standing.ACCEPTED else guess
    if not guess or guess.standing < Standing.SIZES_DIFFER:
        tiny = search(signature, TINY_LEADS, _SECOND_THOUGHTS)
        return tiny if tiny and (not guess or tiny.standing > guess.standing) else guess
    return guess


def _distinct(target: Target, preferred: Sequence[Signature]) -> list[Signature]:
    """A definition may declare a dtype that its host code or its golden refuses."""
    return list({leading_dtype(target, signature): signature for signature in reversed(preferred)}.values())[::-1][:2]


def _counts_only(oracle: Oracle, form: Form) -> bool:
    if not _is_uniform(form.seed) or any(
        (axis.step, axis.least, axis.most) != (1, 1, None) for axis in form.axes.values()
    ):
        return False
    flat = {name: replace(spec, shape=(math.prod(spec.shape),)) for name, spec in form.seed.drawn.items()}
    shaped, flattened = oracle.ask([form.seed, form.seed.with_inputs(flat)])
    return bool(flattened) and shaped.tiling == flattened.tiling


def _conventional(oracle: Oracle) -> set[str]:
    return {argument.name for argument in unset_arguments(oracle.job) if has_convention(argument)}


def _is_uniform(case: Case) -> bool:
    """The members of a list may differ, if all lists differ alike."""
    places = {(name.removeprefix(list_name(name)), spec.shape) for name, spec in case.drawn.items()}
    return len(places) == len(dict(places)) and (len({shape for _, shape in places}) <= 1 or "" not in dict(places))


def _is_like(case: Case, other: Case) -> bool:
    return _is_uniform(case) and (case.attrs, case.inputs.keys()) == (other.attrs, other.inputs.keys())


def _rank(case: Case) -> int:
    return len(case.inputs[lead].shape) if (lead := lead_of(case)) else 2
