// The machine state that a core's next kernel would inherit. This launch's result cannot suffer, so all are warnings.
#pragma once

#include <ascbuild/kernel/classic/mask.h>
#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/classic/transfer.h>

#include "core.h"

namespace ascbuild::sim::checker {

inline void findLeftovers(const Registers& registers, CoreChecker& core) {
    using namespace classic;
    const auto inherit = [&](bool isLeft, Pipe pipe, const char* message, Site site = kNowhere) {
        if (isLeft) {
            core.remark({"left-behind", false, message, site}, pipe);
        }
    };
    const States& states = core.core.states;
    const Control& control = *static_cast<const Control*>(states.peek(registers.control));
    inherit(control.get(Control::AtomicType, 3) != 0, Pipe::Mte3,
            "copies out are still atomic as the kernel ends, and so are the next kernel's; call SetAtomicNone");
    inherit(control.hasOwnSaturation(), Pipe::Vector,
            "the kernel ends with a saturation mode that the next one inherits; set it back, as with ResetCtrlSpr");
    inherit(
        static_cast<const MaskRegister*>(states.peek(registers.mask))->counts, Pipe::Vector,
        "the mask is still a count as the kernel ends, and so is the next kernel's; call SetMaskNorm and ResetMask");
    for (const bool isOut : {true, false}) {
        using AscendC::DataCopyMVType;
        const auto way = static_cast<int>(isOut ? DataCopyMVType::UB_TO_OUT : DataCopyMVType::OUT_TO_UB);
        const auto& loops = static_cast<const CopyState*>(states.peek(registers.copies))->loops[way];
        inherit(loops.loop1Size != 1 || loops.loop2Size != 1, isOut ? Pipe::Mte3 : Pipe::Mte2,
                "copies still loop as the kernel ends, and so do the next kernel's; call ResetLoopModePara");
    }
    for (const UnmetFlags::Flag& flag : static_cast<const UnmetFlags*>(states.peek(registers.coreFlags))->all) {
        inherit(flag.count > 0, Pipe::Scalar,
                "this core never waits for this flag, so it would let the next kernel's wait through; "
                "pair each CrossCoreSetFlag with a CrossCoreWaitFlag",
                flag.site);
    }
}

// Those within an AI core, which the setter itself does not wait for.
inline void findUnmetFlags(Notebook& notebook) {
    Launch& launch = notebook.launch;
    bool isNew = true;
    launch.flags.forUnmet([&](uint32_t index, const CoreFlags::Counter& counter) {
        if (counter.mode != FlagMode::OneKind && std::exchange(isNew, false)) {
            const char* const message = launch.keep(
                formatted("%s never waits for this flag, so it would let the next kernel's wait through; pair each "
                          "CrossCoreSetFlag with a CrossCoreWaitFlag",
                          launch.nameOf(index).c_str()));
            notebook.warn("left-behind", message, {}, launch.keep(trailOf(counter.site)), "");
        }
    });
}

}  // namespace ascbuild::sim::checker
