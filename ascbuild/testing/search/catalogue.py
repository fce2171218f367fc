"""An operator's forms in each of its signatures. What one gets never depends on which others were asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar, cast

from ascbuild.backends.signatures import Signature
from ascbuild.errors import RequestError
from ascbuild.testing.cases import Case
from ascbuild.testing.generation import has_packed, in_signature, named, prefix_of, width_of
from ascbuild.testing.search.contents import filled
from ascbuild.testing.search.forms import Form
from ascbuild.testing.search.knowledge import Knowledge, learn, preferred_signatures
from ascbuild.testing.search.oracle import Oracle, Reply
from ascbuild.testing.search.relations import form_of
from ascbuild.testing.search.request import Search
from ascbuild.testing.search.sweeps import Sweep

Point = tuple[Form, Case]
_T = TypeVar("_T")
_MODEST_ELEMENTS = 1 << 18


class Catalogue:
    def __init__(self, oracle: Oracle, search: Search, kept: dict[object, Any]) -> None:
        """`kept` holds what was worked out before, and gains the rest."""
        self.oracle, self.job, self.target, self.search, self._kept = oracle, oracle.job, oracle.target, search, kept

    def once(self, key: object, work: Callable[[], _T]) -> _T:
        if key not in self._kept:
            self._kept[key] = work()
        return cast(_T, self._kept[key])

    @cached_property
    def texts(self) -> list[str]:
        """Candidates for an attribute: what host code names, and first what the golden names too."""
        golden = self.oracle.golden
        words = [text for text in dict.fromkeys(self.search.texts) if text.replace("_", "").isalnum()]
        return sorted(words, key=lambda text: not (golden and text in golden.texts))

    @property
    def known(self) -> Knowledge:
        return self.once("knowledge", lambda: learn(self.oracle, self.search, self.texts))

    def forms_in(self, signature: Signature) -> list[Form]:
        return self.once(("forms", prefix_of(signature)), lambda: self._forms_in(signature))

    def variations_in(self, signature: Signature) -> list[Form]:
        return [self.in_dtypes(form, signature) for form in self.known.variations]

    def in_dtypes(self, form: Form, signature: Signature) -> Form:
        """With its contents, which the golden tells in the surest dtypes of the same kinds."""

        def fill() -> Form:
            model = next(one for one in preferred_signatures(self.target) if _kinds(one) == _kinds(signature))
            seed, firsts = in_signature(form.seed, self.target, model), [one.seed for one in self.known.forms[:1]]
            seed = replace(seed, is_vouched=any(map(self.oracle.vouches_for, (seed, form.seed, *firsts))))
            return filled(self.oracle, replace(form, seed=seed, contents={}), self.search.hulls)

        done = self.once(repr((form.seed, form.terms, form.axes, _kinds(signature))), fill)
        done = replace(done, seed=in_signature(done.seed, self.target, signature), tag=form.tag)
        return done.in_whole_bytes() if has_packed(signature) else done

    def with_contents(self, case: Case, signature: Signature) -> Case:
        """A case of one shape, with what the first form knows of the data."""
        if not self.known.forms:
            return case
        model = self.in_dtypes(self.known.forms[0], signature).at({})
        shared = model.drawn.keys() & case.drawn.keys()
        case = case.with_inputs({name: replace(model.inputs[name], shape=case.inputs[name].shape) for name in shared})
        return case.everywhere(is_vouched=model.is_vouched, unchecked=model.unchecked, unconfirmed=model.unconfirmed)

    def sweep(self, form: Form, signature: Signature) -> Sweep:
        return Sweep(form, self.job.soc, width_of(signature))

    def accepted(self, points: Sequence[Point], signature: Signature) -> list[Case]:
        replies = self.oracle.ask([case for _, case in points])
        return [
            self.named(form, case, signature)
            for (form, case), reply in zip(points, replies, strict=True)
            if reply.launches and is_modest(case, reply) and self.runs_as(case, signature)
        ]

    def named(self, form: Form, case: Case, signature: Signature) -> Case:
        """A case of the first form is the one that its first input's shape gives, so it can be shrunk."""
        is_first = any(form.terms == first.terms for first in self.known.forms[:1]) and not form.tag
        shapes = (spec.shape for spec in case.drawn.values() if is_first)
        return named(case, signature, form.tag, next(shapes, None))

    def runs_as(self, case: Case, signature: Signature) -> bool:
        """Signatures that differ only in an optional input are the same to a case that leaves it out."""
        try:
            found = case.signature(self.target)
        except RequestError:
            return False
        return (found.inputs, found.outputs) == (signature.inputs, signature.outputs)

    def _forms_in(self, signature: Signature) -> list[Form]:
        """Some dtypes need other attributes or optional inputs, which a test of its own may show."""

        def taken(seeds: Sequence[Case]) -> list[bool]:
            pairs = zip(seeds, self.oracle.ask(seeds), strict=True)
            return [reply.launches and self.runs_as(seed, signature) for seed, reply in pairs]

        forms = [self.in_dtypes(form, signature) for form in self.known.forms]
        if accepted := list(compress(forms, taken([form.seed for form in forms]))):
            return accepted
        spare = [in_signature(seed, self.target, signature) for seed in self.known.spare]
        if seed := next(compress(spare, taken(spare)), None):
            return [self.in_dtypes(form_of(self.oracle, seed), signature)]
        varied = self.variations_in(signature)
        return list(compress(varied, taken([form.seed for form in varied])))[:1]


def is_modest(case: Case, reply: Reply) -> bool:
    """Unlike one whose output grows with the square of an input."""
    return reply.elements <= max(_MODEST_ELEMENTS, 4 * case.elements)


def _kinds(signature: Signature) -> tuple[tuple[bool, bool], ...]:
    return tuple(("int" in dtype, "float" in dtype) for dtype in signature.inputs)
