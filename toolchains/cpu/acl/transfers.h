// Copies and fills, whether the host does them at once or a stream does them later.
#pragma once

#include "doubts.h"
#include "races.h"

namespace ascbuild::acl {

// Where a transfer's rows lie.
struct Side {
    uint8_t* address = nullptr;
    size_t pitch = 0;
    // Null for host memory that the runtime does not know.
    Allocation* owner = nullptr;

    bool isOnDevice() const { return owner && owner->home == Home::Device; }
    size_t offsetOf(size_t row) const { return address + row * pitch - owner->start; }
};

// With no source it fills: with the bytes of `pattern`, again and again.
class Transfer final : public Work {
public:
    Transfer(Side to, Side from, size_t width, size_t height, uint32_t pattern = 0)
        : to(to), from(from), width(width), height(height), pattern(pattern) {}

    ~Transfer() override {
        for (Allocation* owner : {to.owner, from.owner}) {
            if (owner && slot != kHost) {
                owner->lift();
                const auto isOwn = [this](const Allocation::Hold& hold) { return hold.copy == this; };
                owner->holds.erase(std::remove_if(owner->holds.begin(), owner->holds.end(), isOwn), owner->holds.end());
            }
        }
    }

    // Host code must keep off its host memory until it has run.
    void holdHostMemory() const {
        for (const Side* side : {&from, &to}) {
            if (settings.protects && side->owner && !side->isOnDevice() && (height == 1 || side->pitch == width)) {
                memory.hold(*side->owner, {spanOf(*side), side == &to, this});
            }
        }
    }

    void run() override {
        for (const Side* side : {&from, &to}) {
            if (side->owner) {
                side->owner->open(spanOf(*side), PROT_READ | PROT_WRITE);
                note(*side, side == &to ? Deed::Write : Deed::Read);
            }
        }
        if (from.isOnDevice() && settings.checks) {
            from.owner->noticeHostWrites();
        }
        if (from.isOnDevice() && !to.isOnDevice() && settings.checks) {
            deliver();
        }
        for (size_t row = 0; row < height; ++row) {
            move(row);
            if (to.isOnDevice() && settings.checks) {
                follow(row);
            }
        }
        for (Allocation* owner : {to.owner, from.owner}) {
            if (owner) {
                owner->close();
            }
        }
    }

    const Side to, from;
    const size_t width, height;
    const uint32_t pattern;

private:
    Stretch rowOf(const Side& side, size_t row) const { return {side.offsetOf(row), side.offsetOf(row) + width}; }
    Stretch spanOf(const Side& side) const { return {side.offsetOf(0), rowOf(side, height - 1).to}; }

    void note(const Side& side, Deed deed) const {
        if (races::arePossible(*side.owner, slot)) {
            std::vector<Stretch> rows;
            for (size_t row = 0; row < height; ++row) {
                rows.push_back(rowOf(side, row));
            }
            slot == kHost ? races::noteHost(name.c_str(), *side.owner, deed, std::move(rows))
                          : races::noteWork(*this, *side.owner, deed, std::move(rows));
        }
    }

    void move(size_t row) const {
        uint8_t* const target = to.address + row * to.pitch;
        if (from.address) {
            std::memmove(target, from.address + row * from.pitch, width);
        } else if (pattern == static_cast<uint8_t>(pattern) * 0x01010101u) {
            std::memset(target, pattern, width);
        } else {
            for (size_t at = 0; at < width; at += sizeof pattern) {
                std::memcpy(target + at, &pattern, sizeof pattern);
            }
        }
    }

    // Within the device, what was unwritten or in doubt stays so.
    void follow(size_t row) const {
        const Stretch target = rowOf(to, row);
        std::vector<Stretch> gaps;
        std::vector<uint8_t> doubt;
        if (from.isOnDevice()) {
            const Stretch source = rowOf(from, row);
            from.owner->known.forStretches(false, source.from, source.to, [&](size_t begin, size_t end) {
                gaps.push_back({target.from + begin - source.from, target.from + end - source.from});
            });
            if (doubts::lieIn(*from.owner, source)) {
                doubt.assign(&from.owner->doubt[source.from], &from.owner->doubt[source.to]);
            }
        }
        to.owner->known.mark(target.from, target.to);
        for (const Stretch& gap : gaps) {
            to.owner->forget(gap);
        }
        doubts::clear(*to.owner, target);
        if (!doubt.empty()) {
            doubts::add(*to.owner, target, doubt.data(), from.owner->cause);
        }
    }

    // The host may ignore what it gets, so unwritten bytes are only a warning. Their poison fails any comparison.
    void deliver() const {
        const Allocation& source = *from.owner;
        size_t unwritten = 0, first = SIZE_MAX;
        for (size_t row = 0; row < height; ++row) {
            const Stretch stretch = rowOf(from, row);
            source.known.forStretches(false, stretch.from, smaller(stretch.to, larger(source.bytes, stretch.from)),
                                      [&](size_t begin, size_t end) {
                                          unwritten += end - begin;
                                          first = smaller(first, begin);
                                      });
            if (source.doubt.get()) {
                doubts::deliver(source, stretch, slot == kHost ? callers() : trail);
            }
        }
        // Pending work may be about to write them, which is a finding of its own.
        if (unwritten != 0 && (slot != kHost || streams.isIdle())) {
            findings.warn(
                "output-unwritten",
                formatted("at least %zu of the %zu bytes that %s brings to the host were never written, from byte %zu "
                          "of %s; here they hold 0x%X, and on a device anything",
                          unwritten, width * height, name.c_str(), first, source.words().c_str(), kPoison),
                slot == kHost ? callers() : trail);
        }
    }
};

}  // namespace ascbuild::acl
