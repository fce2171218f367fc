// An atom joins an operation, the trait that it is compiled with, and the parameters that `with` has given it.
#pragma once

#include <ascbuild/kernel/tensor_api/operations.h>

namespace ascbuild::tensor_api {

template <class Default>
struct Traited {
    using TraitType = typename Default::TraitType;
    static constexpr TraitType defaultTrait = Default::value;
};

template <class Trait>
struct DefaultTrait {
    using TraitType = Trait;
    static constexpr Trait value{};
};

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

// A kernel adds an operation of its own by deriving the traits with two arguments from those with four.
#define ASCBUILD_ATOM(Verb)                                                                                     \
    template <class Operation, class... Rest>                                                                   \
    struct Verb##Traits : Verb##Traits<Operation, typename Operation::TraitDefault> {};                         \
    template <class Operation, class Default, class Later, class LaterDefault>                                  \
    struct Verb##Traits<Operation, Default, Later, LaterDefault> : ascbuild::tensor_api::Traited<Default> {     \
        template <class... Params>                                                                              \
        constexpr Verb##Traits<Later, LaterDefault> with(const Params&... params) const {                       \
            return {params...};                                                                                 \
        }                                                                                                       \
        template <const typename Default::TraitType& trait, class... Operands>                                  \
        void Verb##Unpack(const Operands&... operands) const {                                                  \
            Operation::template Verb<typename Default::TraitType, trait, Operands...>(operands...);             \
        }                                                                                                       \
    };                                                                                                          \
    template <class Operation, class Default>                                                                   \
    struct Verb##Traits<Operation, Default> : Verb##Traits<Operation, Default, Operation, Default> {            \
        template <class Params>                                                                                 \
        constexpr Verb##Traits<Operation, Default, Params> with(const Params& params) const {                   \
            return {{}, params};                                                                                \
        }                                                                                                       \
    };                                                                                                          \
    template <class Operation, class Default, class Params>                                                     \
    struct Verb##Traits<Operation, Default, Params> : ascbuild::tensor_api::Traited<Default> {                  \
        template <const typename Default::TraitType& trait, class... Operands>                                  \
        void Verb##Unpack(const Operands&... operands) const {                                                  \
            Operation::template Verb<typename Default::TraitType, trait>(operands..., params);                  \
        }                                                                                                       \
        Params params;                                                                                          \
    };                                                                                                          \
                                                                                                                \
    template <class Operation>                                                                                  \
    struct Verb##Atom : Verb##Atom<Verb##Traits<Operation>> {};                                                 \
    template <class... Parts>                                                                                   \
    struct Verb##Atom<Verb##Traits<Parts...>> : Verb##Traits<Parts...> {                                        \
        using Traits = Verb##Traits<Parts...>;                                                                  \
        template <const typename Traits::TraitType& trait = Traits::defaultTrait, class... Operands>            \
        void Call(const Operands&... operands) const {                                                          \
            Traits::template Verb##Unpack<trait>(operands...);                                                  \
        }                                                                                                       \
        template <class... Params>                                                                              \
        constexpr auto with(const Params&... params) const {                                                    \
            return Verb##Atom<decltype(Traits::with(params...))>{Traits::with(params...)};                      \
        }                                                                                                       \
    };                                                                                                          \
                                                                                                                \
    template <class Operation, class... Default>                                                                \
    constexpr Verb##Atom<Verb##Traits<Operation, Default...>> Make##Verb(const Operation&, const Default&...) { \
        return {};                                                                                              \
    }
ASCBUILD_ATOM(Copy)
ASCBUILD_ATOM(Mmad)
#undef ASCBUILD_ATOM

#define ASCBUILD_ROUTE(Name, From, To)                                              \
    struct Name##TraitDefault : ascbuild::tensor_api::DefaultTrait<Name##Trait> {}; \
    struct Name : ascbuild::tensor_api::Route<Location::To, Location::From> {       \
        using TraitDefault = Name##TraitDefault;                                    \
    };
#define ASCBUILD_PLAIN_ROUTE(Name, From, To) \
    struct Name##Trait {};                   \
    ASCBUILD_ROUTE(Name, From, To)
ASCBUILD_PLAIN_ROUTE(CopyGM2L1, GM, L1)
ASCBUILD_PLAIN_ROUTE(CopyGM2UB, GM, UB)
ASCBUILD_PLAIN_ROUTE(CopyUB2GM, UB, GM)
ASCBUILD_PLAIN_ROUTE(CopyUB2UB, UB, UB)
ASCBUILD_PLAIN_ROUTE(CopyUB2L1, UB, L1)
ASCBUILD_PLAIN_ROUTE(CopyL12UB, L1, UB)
ASCBUILD_PLAIN_ROUTE(CopyL12L0A, L1, L0A)
ASCBUILD_PLAIN_ROUTE(CopyL12L0B, L1, L0B)
ASCBUILD_PLAIN_ROUTE(CopyL12L0ScaleA, L1, L0ScaleA)
ASCBUILD_PLAIN_ROUTE(CopyL12L0ScaleB, L1, L0ScaleB)
ASCBUILD_PLAIN_ROUTE(CopyL12BT, L1, BIAS)
ASCBUILD_PLAIN_ROUTE(CopyL12FB, L1, FIXBUF)
ASCBUILD_ROUTE(CopyL0C2GM, L0C, GM)
ASCBUILD_ROUTE(CopyL0C2L1, L0C, L1)
ASCBUILD_ROUTE(CopyL0C2UB, L0C, UB)
#undef ASCBUILD_PLAIN_ROUTE
#undef ASCBUILD_ROUTE

struct MmadTraitDefault : ascbuild::tensor_api::DefaultTrait<MmadTrait> {};
template <>
struct MmadTraits<MmadOperation> : MmadTraits<MmadOperation, MmadTraitDefault> {};

template <class Atom, class Dst, class Src>
void Copy(const CopyAtom<Atom>& atom, const Dst& dst, const Src& src, ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    atom.Call(dst, src);
}

template <class Atom, class Dst, class Src, class Factor>
void Copy(const CopyAtom<Atom>& atom, const Dst& dst, const Src& src, const Factor& quant,
          ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    atom.Call(dst, src, quant);
}

template <class Atom, class C, class A, class B>
void Mmad(const MmadAtom<Atom>& atom, const C& dst, const A& fm, const B& filter,
          ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    atom.Call(dst, fm, filter);
}

template <class Atom, class C, class A, class B, class Bias>
void Mmad(const MmadAtom<Atom>& atom, const C& dst, const A& fm, const B& filter, const Bias& bias,
          ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    atom.Call(dst, fm, filter, bias);
}

}  // namespace AscendC::Te
