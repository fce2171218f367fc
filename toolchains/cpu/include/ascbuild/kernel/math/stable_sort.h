// The order that every sorting call gives.
#pragma once

#include <ascbuild/kernel/instructions.h>

namespace ascbuild::math {

// A number that orders as the value does. A NaN lies beyond the infinity of its sign, and the two zeros are equal.
template <class T>
uint64_t rankOf(T value) {
    constexpr uint64_t kMiddle = uint64_t{1} << 63;
    if constexpr (isFloating<T>) {
        const uint64_t magnitude = bitCast<Unsigned<sizeof(T)>>(value) & (FormatOf<T>::type::kSign - 1);
        return signBit(value) ? kMiddle - magnitude : kMiddle + magnitude;
    } else {
        return static_cast<uint64_t>(value) + (isSignedInteger<T> ? kMiddle : 0);
    }
}

// Calls emit(place, value, position) for each of the values in order, having read them all.
template <class T, class Emit>
void sortStably(const T* values, uint32_t count, bool descending, Emit emit, bool putsNanFirst = false) {
    struct Item {
        uint64_t rank;
        uint32_t position;
        T value;
    };
    Item* const memory = new Item[2 * size_t{count}];
    Item* from = memory;
    for (uint32_t i = 0; i < count; ++i) {
        const uint64_t rank = descending ? ~math::rankOf(values[i]) : math::rankOf(values[i]);
        from[i] = {putsNanFirst && isNan(values[i]) ? 0 : rank, i, values[i]};
    }
    for (uint32_t run = 1; run < count; run *= 2) {
        Item* const to = from == memory ? memory + count : memory;
        for (uint32_t start = 0; start < count; start += 2 * run) {
            const uint32_t middle = smaller(start + run, count);
            const uint32_t end = smaller(middle + run, count);
            for (uint32_t at = start, a = start, b = middle; at < end; ++at) {
                to[at] = from[b == end || (a < middle && from[a].rank <= from[b].rank) ? a++ : b++];
            }
        }
        from = to;
    }
    for (uint32_t i = 0; i < count; ++i) {
        emit(i, from[i].value, from[i].position);
    }
    delete[] memory;
}

}  // namespace ascbuild::math
