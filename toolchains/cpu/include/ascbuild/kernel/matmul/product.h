// One core's share of C = A B + bias, base block by base block. The order of the blocks and their shapes are the
// device's. The way to each is our own, and goes through none of the cube's memories.
#pragma once

#include <ascbuild/kernel/cube/multiply.h>
#include <ascbuild/kernel/matmul/setup.h>

namespace ascbuild::matmul {

struct Target {
    Place place;
    Atomic atomic = Atomic::None;
    // A block goes to the start, packed. Otherwise it goes to its place in C.
    bool isSequential = false;
    // Where a block is split between two vector cores, which of them this is.
    int32_t half = -1;
};

// The arguments of IterateBatch. `first` counts the calls that IterateNBatch has made before.
struct Batch {
    uint32_t ofA, ofB, strideA, strideB;
    bool accumulates = false;
    uint32_t first = 0;
};

template <class Sum>
class Product {
public:
    explicit Product(const Kind<Sum>& kind) : kind_(kind) {}

    Setup setup;

    // An operand has been given, so the next block is the first.
    void rewind() { isStarted_ = false; }
    bool isStarted() const { return isStarted_; }
    bool isFinished() const { return isStarted_ && next_ >= blocks_; }
    int64_t blocks() const { return blocks_; }

    // Without `works`, the blocks are only counted.
    void start(bool works, Site site, Member ofA = {}, Member ofB = {}, int64_t biasOffset = 0) {
        const ::TCubeTiling& tiling = setup.tiling;
        isStarted_ = true, works_ = works, next_ = blocks_ = 0;
        if (works) {
            ASCBUILD_CONSTRAINTS(Matmul_Iterate, start)
            checkTiling(kind_, setup);
        } else if (tiling.baseM <= 0 || tiling.baseN <= 0 || tiling.baseK <= 0) {
            return;
        }
        const bool goesByBase = kind_.config.isPartialOutput || setup.callbacks.copyA || setup.callbacks.copyB;
        tileTerms_ = goesByBase ? tiling.baseK : kTileTerms;
        depth_ = divideUp(setup.k, tileTerms_);
        blocks_ = int64_t{divideUp(setup.m, tiling.baseM)} * divideUp(setup.n, tiling.baseN) * outputsPerBlock();
        if (works) {
            open(a_, true, ofA, site);
            open(b_, false, ofB, site);
            readBias(biasOffset, site);
        }
    }

    // False once all have been computed. With `accumulates`, the sums go on from those of the last block, or
    // from the kernel's own.
    bool computeNext(bool accumulates, Site site, bool isKernels = false) {
        if (next_ >= blocks_) {
            return false;
        }
        const int32_t along = next_ % outputsPerBlock();
        const Window previous = block_;
        block_ = blockAt(next_++);
        const int32_t row = block_.row / setup.tiling.baseM, column = block_.column / setup.tiling.baseN;
        isSkipped_ = !works_ || (kind_.policy == Policy::Upper && row > column) ||
                     (kind_.policy == Policy::Lower && row < column);
        if (isSkipped_) {
            return true;
        }
        ASCBUILD_CONSTRAINTS(Matmul_Iterate, block)
        const int32_t width = paddedWidth();
        Sum* const sums = sums_.reserve(static_cast<size_t>(block_.rows) * width, site);
        for (int32_t line = 0; line < block_.rows && !accumulates; ++line) {
            __builtin_memcpy(sums + line * width, bias_.data() + block_.column, width * sizeof(Sum));
        }
        const int32_t end = kind_.config.isPartialOutput ? along + 1 : depth_;
        for (int32_t tile = along; tile < end; ++tile) {
            const int32_t terms = smaller(tileTerms_, setup.k - tile * tileTerms_);
            const Sum* const left = a_.at(row, tile, site);
            cube::multiplyAdd(sums, left, b_.at(column, tile, site), block_.rows, width, terms);
        }
        return true;
    }

    // The same, with the sums in the kernel's own part of L0C, as fractals.
    bool computeNextInto(const Place& l0c, bool accumulates, Site site) {
        if (next_ < blocks_ && works_ && accumulates) {
            block_ = blockAt(next_);
            sums_.reserve(static_cast<size_t>(block_.rows) * paddedWidth(), site);
            exchange(l0c, Use::Read, site);
        }
        const bool isComputed = computeNext(accumulates, site, true);
        if (isComputed && !isSkipped_) {
            exchange(l0c, Use::Write, site);
        }
        return isComputed;
    }

    // Where the block of that number lies in the core's share of C. A step of blocks across the order comes first.
    Window blockAt(int64_t number) const {
        const ::TCubeTiling& tiling = setup.tiling;
        const IterateOrder fixed = kind_.config.iterateOrder;
        const bool isAlongM = fixed == IterateOrder::UNDEF ? tiling.iterateOrder == 0 : fixed == IterateOrder::ORDER_M;
        const int64_t rows = divideUp(setup.m, tiling.baseM), columns = divideUp(setup.n, tiling.baseN);
        const int64_t length = isAlongM ? rows : columns, step = larger(isAlongM ? tiling.stepN : tiling.stepM, 1);
        number /= outputsPerBlock();
        const int64_t first = number / (step * length) * step, within = number % (step * length);
        const int64_t breadth = smaller(step, (isAlongM ? columns : rows) - first);
        const int32_t along = within / breadth, across = first + within % breadth;
        const int32_t row = (isAlongM ? along : across) * tiling.baseM;
        const int32_t column = (isAlongM ? across : along) * tiling.baseN;
        return {row, smaller(tiling.baseM, setup.m - row), column, smaller(tiling.baseN, setup.n - column)};
    }

    const Window& block() const { return block_; }

    int32_t writtenWidth(int32_t columns) const {
        return alignUp(columns, kind_.c.format == CubeFormat::ND_ALIGN ? kind_.c.strip() : larger(stripOfC(), 1));
    }

    Axes axesOfC() const {
        Axes axes = Axes::at(&setup.tiling.CLayoutInfoB);
        axes.d = writtenWidth(axes.d);
        return axes;
    }

    // How many elements of C a sequential write of that block spans.
    int64_t packedSize(const Window& block) const {
        const bool isFractal = kind_.c.format == CubeFormat::NZ;
        return int64_t{isFractal ? alignUp(block.rows, kFractal) : block.rows} * writtenWidth(block.columns);
    }

    // The TPipe may have been reset since the last Init.
    void forgetRoom() { a_.fetcher.forgetRoom(), b_.fetcher.forgetRoom(); }

    // False if the latest block is not to be written.
    bool hasSums(Site site) const {
        ASCBUILD_CONSTRAINTS(Matmul_GetTensorC, any)
        return !isSkipped_;
    }

    // Puts the latest block in L0C, as whole fractals.
    void reveal(const Place& l0c, Site site) {
        const int64_t bytes = alignUp(block_.rows, kFractal) * paddedWidth() * sizeof(Sum);
        l0c.use();
        __builtin_memset(l0c.announce(Use::Write, 0, bytes, site), 0, bytes);
        exchange(l0c, Use::Write, site);
    }

    // From one row of C to the next, in elements, if it is in the format ND.
    int64_t pitchOfC() const {
        return kind_.c.interleavesBatches() ? axesOfC().pitch(kind_.c.layout)
                                            : writtenWidth(setup.orgKc ? setup.orgKc : setup.orgN);
    }

    // Writes the latest block.
    void store(const Target& target, Site site) {
        if (!hasSums(site)) {
            return;
        }
        Window from{0, block_.rows, 0, writtenWidth(block_.columns)}, to = block_;
        // Before ascend950 each row of such a write then lies over the padding of the one before.
        if (!classic::kIs950 && kind_.c.format == CubeFormat::ND_ALIGN && target.isSequential &&
            target.place.space == Space::Global) {
            from.columns = block_.columns;
        }
        if (target.half >= 0) {
            halve(target.half, from, to, site);
        }
        const Matrix matrix = layOut(target, from);
        to = {target.isSequential ? 0 : to.row, from.rows, target.isSequential ? 0 : to.column, from.columns};
        if (kind_.c.format == CubeFormat::NZ && kind_.config.isEnableChannelSplit) {
            to.rows = alignUp(to.rows, kFractal);
        }
        write(matrix, from, to, target.atomic, site);
    }

    // Each block lies `blockStep` elements after the one before.
    void computeAll(Target target, int64_t blockStep, bool accumulates, Site site) {
        while (computeNext(accumulates, site)) {
            store(target, site);
            target.place = target.place.after(blockStep * kind_.c.bits / 8);
        }
    }

    // How many matrices of C the batch gives.
    int64_t resultsOf(const Batch& batch) const { return larger(batch.ofA, batch.ofB) / summedGroup(); }

    // Where one of them starts, in elements.
    int64_t startOfResult(int64_t number, Space space) const {
        const Description& type = kind_.c;
        const bool isPadded = type.format != CubeFormat::ND || (space != Space::Global && !type.interleavesBatches());
        const int64_t width = alignUp(setup.tiling.singleCoreN, !isPadded ? 1 : larger(type.strip(), stripOfC()));
        return axesOfC().startOf(type.layout, number,
                                 width * (type.interleavesBatches() ? 1 : setup.tiling.singleCoreM));
    }

    void computeBatch(const Batch& batch, const Target& target, Site site) {
        const ::TCubeTiling& tiling = setup.tiling;
        const uint32_t count = larger(batch.ofA, batch.ofB);
        const int64_t bytesOfOperands =
            (int64_t{batch.ofA} * setup.m + int64_t{batch.ofB} * setup.n) * setup.k * kind_.a.bits / 8;
        ASCBUILD_CONSTRAINTS(Matmul_IterateBatch, any)
        if (setup.callbacks.copyA || setup.callbacks.copyB) {
            unsupported("a batch Matmul with the callback CopyA1 or CopyB1", site);
        }
        if (batch.accumulates) {
            unsupported("a batch Matmul with enPartialSum", site);
        }
        const int32_t group = summedGroup();
        if (kind_.a.layout != LayoutMode::NORMAL && batch.ofA != batch.ofB &&
            (tiling.ALayoutInfoN != tiling.BLayoutInfoN || tiling.ALayoutInfoB != tiling.BLayoutInfoB)) {
            unsupported("a batch Matmul that broadcasts along the axis N or B of its layout", site);
        }
        if (setup.a.place.space == Space::Ub || setup.b.place.space == Space::Ub) {
            unsupported("a batch Matmul with an operand in UB", site);
        }
        if (group > 1 && (setup.bias.start || target.place.space != Space::Global)) {
            unsupported("a batch Matmul that sums along the axis G, with a bias or into UB", site);
        }
        for (uint32_t i = 0; i < count; ++i) {
            const int64_t result = batch.first * resultsOf(batch) + i / group;
            const int64_t ofBias = kind_.config.isBiasBatch ? result : batch.first * resultsOf(batch);
            start(true, site, {batch.first * batch.ofA + i / (count / batch.ofA), batch.strideA},
                  {batch.first * batch.ofB + i / (count / batch.ofB), batch.strideB}, ofBias * tiling.singleCoreN);
            Target own = target;
            own.place = target.place.after(startOfResult(result, target.place.space) * kind_.c.bits / 8);
            own.atomic = group > 1 && target.atomic == Atomic::None ? Atomic::Add : target.atomic;
            computeAll(own, 0, false, site);
        }
    }

private:
    // Tiles of this depth stay in the caches of the host.
    static constexpr int32_t kTileTerms = 256;

    int32_t outputsPerBlock() const { return kind_.config.isPartialOutput ? depth_ : 1; }
    int32_t paddedWidth() const { return alignUp(block_.columns, kFractal); }

    // Zero unless C is in fractals.
    int32_t stripOfC() const {
        const bool isSplit = kind_.config.isEnableChannelSplit;
        return kind_.c.format != CubeFormat::NZ ? 0 : larger(kind_.c.strip(), isSplit ? 0 : kFractal);
    }

    // How many products of a batch add up to one matrix of C.
    int32_t summedGroup() const {
        const ::TCubeTiling& tiling = setup.tiling;
        const bool sums = kind_.a.layout != LayoutMode::NORMAL && tiling.CLayoutInfoG == 1;
        return sums ? larger(larger(tiling.ALayoutInfoG, tiling.BLayoutInfoG), 1) : 1;
    }

    void open(Tiles<Sum>& tiles, bool isLeft, Member member, Site site) {
        Operand<Sum>& operand = tiles.operand = operandOf(kind_, setup, isLeft, member, site);
        constant_ = setup.constantA;
        operand.constant = isLeft && setup.hasConstantA ? &constant_ : nullptr;
        operand.modes = onCube() ? coreState<cube::MmadModes>() : setup.modes;
        const ::TCubeTiling& tiling = setup.tiling;
        Fetcher& fetcher = tiles.fetcher;
        fetcher.copy = isLeft ? setup.callbacks.copyA : setup.callbacks.copyB;
        fetcher.words = setup.callbackWords;
        fetcher.baseLines = isLeft ? tiling.baseM : tiling.baseN, fetcher.baseTerms = tiling.baseK;
        if (kind_.isMdl()) {
            fetcher.stepLines = isLeft ? tiling.stepM : tiling.stepN;
            fetcher.stepTerms = isLeft ? tiling.stepKa : tiling.stepKb;
        }
        tiles.restart(isLeft ? setup.m : setup.n, fetcher.baseLines, setup.k, tileTerms_, site);
        // The device takes it out of UB at once.
        if (operand.matrix.place.space == Space::Ub) {
            tiles.readAll(site);
        }
    }

    // With none, the sums start from zeros.
    void readBias(int64_t offset, Site site) {
        const int32_t width = alignUp(setup.n, kFractal);
        __builtin_memset(bias_.reserve(width, site), 0, width * sizeof(Sum));
        if (setup.bias.start) {
            setup.bias.use();
            Matrix{setup.bias, kind_.bias.bits}.announce(Use::Read, offset, setup.n, site);
            kind_.decodeBias(bias_.data(), setup.bias.start, offset, setup.n);
        }
    }

    void exchange(const Place& l0c, Use how, Site site) {
        const int32_t height = alignUp(block_.rows, kFractal), width = paddedWidth();
        Sum* const stored = reinterpret_cast<Sum*>(l0c.start);
        Matrix{l0c, 32, kFractal, height}.forEachRun(
            how, {0, block_.rows, 0, width}, site, [&](int64_t index, int32_t row, int32_t column, int32_t count) {
                Sum* const own = sums_.data() + row * width + column;
                how == Use::Read ? __builtin_memcpy(own, stored + index, count * sizeof(Sum))
                                 : __builtin_memcpy(stored + index, own, count * sizeof(Sum));
            });
    }

    // The first vector core has the odd row.
    void halve(int32_t half, Window& from, Window& to, Site site) const {
        if (kind_.c.format == CubeFormat::NZ) {
            unsupported("a Matmul that splits a block of the format NZ between two vector cores", site);
        }
        if (kind_.policy == Policy::SplitColumns) {
            from.columns /= 2;
            from.column = half * from.columns;
        } else {
            from.row = half * divideUp(block_.rows, 2);
            from.rows = (block_.rows + 1 - half) / 2;
            to.row /= 2;
        }
    }

    Matrix layOut(const Target& target, const Window& part) const {
        const Description& type = kind_.c;
        Matrix matrix{target.place, type.bits, stripOfC()};
        if (type.format == CubeFormat::NZ) {
            const int32_t height = target.isSequential ? part.rows : setup.orgM;
            matrix.pitch = alignUp(height, target.isSequential || kind_.config.isEnableChannelSplit ? kFractal : 1);
        } else if (type.format == CubeFormat::COLUMN_MAJOR) {
            matrix.pitch = target.isSequential ? part.rows : setup.orgM;
        } else if (target.isSequential) {
            matrix.pitch = part.columns;
        } else {
            matrix.pitch = pitchOfC() / (target.half >= 0 && kind_.policy == Policy::SplitColumns ? 2 : 1);
        }
        return matrix;
    }

    // Null if C is not quantised. Otherwise there is one for each of `width` columns of the block.
    const uint64_t* readParameters(int32_t width, Site site) {
        const Place& vector = setup.quantVector;
        if (!kind_.canQuantize || (!vector.start && !setup.hasQuantScalar)) {
            return nullptr;
        }
        uint64_t* const parameters = parameters_.reserve(width, site);
        for (int32_t column = 0; column < width; ++column) {
            parameters[column] = vector.start ? 0 : setup.quantScalar;
        }
        if (vector.start) {
            const int64_t bytes = block_.columns * sizeof(uint64_t);
            vector.use();
            __builtin_memcpy(parameters, vector.announce(Use::Read, block_.column * sizeof(uint64_t), bytes, site),
                             bytes);
        }
        return parameters;
    }

    // What `to` has beyond the block is padding, whose sums are zero.
    void write(const Matrix& matrix, const Window& from, const Window& to, Atomic atomic, Site site) {
        const bool isSwapped = kind_.c.format == CubeFormat::COLUMN_MAJOR;
        const int32_t width = paddedWidth();
        const uint64_t* const parameters = readParameters(from.column + from.columns + kFractal, site);
        const bool saturates = onCube() && classic::control().floatsSaturate();
        Sum* const line = line_.reserve(larger(to.rows, to.columns), site);
        const auto finish = [&](int64_t index, int32_t outer, int32_t inner, int32_t count) {
            const int32_t row = from.row + (isSwapped ? inner : outer),
                          column = from.column + (isSwapped ? outer : inner);
            const Sum* sums = sums_.data() + row * width + column;
            if (isSwapped || row >= block_.rows || column + count > block_.columns) {
                for (int32_t i = 0; i < count; ++i) {
                    const bool isInside = isSwapped || (row < block_.rows && column + i < block_.columns);
                    line[i] = isInside ? sums[isSwapped ? i * width : i] : 0;
                }
                sums = line;
            }
            kind_.encode(
                matrix.place.start + index * matrix.bits / 8, sums, count,
                {parameters ? parameters + column : nullptr, !isSwapped, kind_.config.enableRelu, saturates, atomic});
        };
        matrix.forEachRun(atomic == Atomic::None ? Use::Write : Use::Atomic,
                          isSwapped ? Window{to.column, to.columns, to.row, to.rows} : to, site, finish);
    }

    const Kind<Sum>& kind_;
    Tiles<Sum> a_, b_;
    Scratch<Sum> sums_, bias_, line_;
    Scratch<uint64_t> parameters_;
    Sum constant_ = 0;
    // The latest.
    Window block_{};
    int64_t next_ = 0, blocks_ = 0;
    int32_t tileTerms_ = 0, depth_ = 0;
    bool isStarted_ = false, works_ = false, isSkipped_ = false;
};

}  // namespace ascbuild::matmul
