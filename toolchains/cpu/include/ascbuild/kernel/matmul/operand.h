// A or B of one product, read tile by tile into dense matrices of sums. A has M lines and B has N, each of K terms.
#pragma once

#include <ascbuild/kernel/matmul/staging.h>

namespace ascbuild::matmul {

// One factor for each 32 terms of a line. Those of 64 terms lie side by side.
struct Scales {
    static constexpr int32_t kTerms = 32;

    Place place;
    // In bytes: from a line to the next, from 16 lines to the next 16, and from a pair of factors to the next.
    int64_t lineStep = 0, fractalStep = 0, pairStep = 0;

    float at(int32_t line, int32_t group, Site site) const {
        const int64_t offset = line / kFractal * fractalStep + line % kFractal * lineStep + group / 2 * pairStep;
        return math::decodeSmall<Stored<Encoding::E8M0>>(*place.announce(Use::Read, offset + group % 2, 1, site));
    }
};

template <class Sum>
struct Operand {
    bool isLeft = false;
    Matrix matrix;
    // Whether a stored row is a line. Otherwise it has one term of each line.
    bool hasLinesAsRows = false;
    Decode<Sum> decode = nullptr;
    // Each of these is absent if it is null.
    Scales scales;
    const Sum* constant = nullptr;
    // Of a sparse B, which stores two terms of every four: two bits for each, in fractals eight bytes wide.
    Matrix positions;
    cube::MmadModes modes;
};

template <class Sum>
class Tiles {
public:
    Operand<Sum> operand;
    Fetcher fetcher;

    // Forgets what it has read.
    void restart(int32_t lines, int32_t tileLines, int32_t terms, int32_t tileTerms, Site site) {
        lines_ = lines, tileLines_ = tileLines, terms_ = terms, tileTerms_ = tileTerms;
        tileSize_ = static_cast<size_t>(alignUp(smaller(lines, tileLines), kFractal)) * smaller(terms, tileTerms);
        depth_ = divideUp(terms, tileTerms);
        const size_t count = static_cast<size_t>(divideUp(lines, tileLines)) * depth_;
        fetcher.drop();
        // A callback may give other data each time.
        slots_ = fetcher.copy ? 1 : smaller(count, larger<size_t>(kKeptBytes / sizeof(Sum) / tileSize_, 1));
        values_.reserve(slots_ * tileSize_, site);
        __builtin_memset(kept_.reserve(slots_, site), 0, slots_ * sizeof(size_t));
        run_.reserve(larger(tileLines, tileTerms), site);
    }

    // Of A, [lines][terms]. Of B, [terms][lines], with zeros up to a multiple of 16 lines.
    const Sum* at(int32_t across, int32_t along, Site site) {
        const size_t number = static_cast<size_t>(across) * depth_ + along, slot = number % slots_;
        Sum* const tile = values_.data() + slot * tileSize_;
        if (kept_.data()[slot] != number + 1 || fetcher.copy) {
            kept_.data()[slot] = number + 1;
            const int32_t line = across * tileLines_, term = along * tileTerms_;
            read(tile, {line, smaller(tileLines_, lines_ - line), term, smaller(tileTerms_, terms_ - term)}, site);
        }
        return tile;
    }

    // Any operand that fits a core's own memory is then kept whole.
    void readAll(Site site) {
        for (int32_t across = 0; across * tileLines_ < lines_; ++across) {
            for (int32_t along = 0; along < depth_; ++along) {
                at(across, along, site);
            }
        }
    }

private:
    static constexpr size_t kKeptBytes = 32 << 20;

    // The window's rows are lines, and its columns terms.
    void read(Sum* tile, const Window& part, Site site) {
        const int64_t lineStep = operand.isLeft ? part.columns : 1;
        const int64_t termStep = operand.isLeft ? 1 : alignUp(part.rows, kFractal);
        if (!operand.isLeft && (termStep != part.rows || operand.positions.place.start)) {
            __builtin_memset(tile, 0, termStep * part.columns * sizeof(Sum));
        }
        if (operand.constant) {
            for (int32_t term = 0; term < part.columns; ++term) {
                tile[term] = *operand.constant;
            }
        } else if (operand.positions.place.start) {
            readSparse(tile, part, termStep, site);
        } else {
            readDense(tile, part, lineStep, termStep, site);
        }
        if constexpr (isSame<Sum, float>) {
            if (operand.modes.usesHf32 && operand.matrix.bits == 32) {
                cube::roundToHf32(tile, (operand.isLeft ? part.rows : termStep) * part.columns,
                                  operand.modes.tiesToZero);
            }
        }
        if (operand.scales.place.start) {
            operand.scales.place.use();
            for (int32_t line = 0; line < part.rows; ++line) {
                float factor = 0;
                for (int32_t term = 0; term < part.columns; ++term) {
                    if (term % Scales::kTerms == 0) {
                        factor = operand.scales.at(part.row + line, (part.column + term) / Scales::kTerms, site);
                    }
                    tile[line * lineStep + term * termStep] *= factor;
                }
            }
        }
    }

    [[gnu::flatten]] void readDense(Sum* tile, Window part, int64_t lineStep, int64_t termStep, Site site) {
        const bool isSwapped = !operand.hasLinesAsRows;
        const Matrix matrix =
            fetcher.copy ? fetcher.fetch(operand.matrix, operand.isLeft, !isSwapped, {0, lines_, 0, terms_}, part, site)
                         : operand.matrix;
        const Window window = isSwapped ? Window{part.column, part.columns, part.row, part.rows} : part;
        const int64_t rowStep = isSwapped ? termStep : lineStep, columnStep = isSwapped ? lineStep : termStep;
        Sum* const run = run_.data();
        matrix.forEachRun(Use::Read, window, site, [&](int64_t index, int32_t row, int32_t column, int32_t count) {
            Sum* const to = tile + row * rowStep + column * columnStep;
            operand.decode(columnStep == 1 ? to : run, matrix.place.start, index, count);
            for (int32_t i = 0; i < count && columnStep != 1; ++i) {
                to[i * columnStep] = run[i];
            }
        });
    }

    // The first of a pair stands at one of the first three of its four terms, and the second at one of the last three.
    void readSparse(Sum* tile, const Window& part, int64_t termStep, Site site) {
        const Window pairs{part.row, part.rows, part.column / 2, part.columns / 2};
        const Matrix& positions = operand.positions;
        const auto scatter = [&](int64_t index, int32_t line, int32_t first, int32_t count) {
            operand.decode(run_.data(), operand.matrix.place.start, index, count);
            for (int32_t i = 0, stored = first; i < count; ++i, ++stored) {
                const int64_t at = positions.indexOf(part.row + line, pairs.column + stored);
                const uint8_t byte = positions.place.start[at / 4];
                const int32_t position = smaller((byte >> at % 4 * 2 & 3) + stored % 2, 3);
                tile[(stored / 2 * 4 + position) * termStep + line] += run_.data()[i];
            }
        };
        positions.forEachRun(Use::Read, pairs, site, [](int64_t, int32_t, int32_t, int32_t) {});
        operand.matrix.forEachRun(Use::Read, pairs, site, scatter);
    }

    int32_t lines_ = 0, tileLines_ = 0, terms_ = 0, tileTerms_ = 0, depth_ = 0;
    size_t tileSize_ = 0, slots_ = 0;
    Scratch<Sum> values_, run_;
    // For each slot, one more than the number of the tile in it.
    Scratch<size_t> kept_;
};

}  // namespace ascbuild::matmul
