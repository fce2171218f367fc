// A launch as work on a stream. Its replays run in forks, so the program itself never runs twice.
#pragma once

#include <atomic>
#include <chrono>

#include "../runtime/signals.h"
#include "tensor_roles.h"

namespace ascbuild::acl {

// The thread that is running a kernel, if any.
inline std::atomic<pthread_t> kernelThread{};

// Defined in host_faults.h.
inline void onCrash(int number, siginfo_t* info, void*);

// For each buffer, the bits that a replay has got otherwise than the first run. Both processes see it.
class Differences {
public:
    explicit Differences(const std::vector<Buffer>& buffers) {
        // First whether the replay has finished, and whether each buffer differs.
        bytes_ = 1 + buffers.size();
        for (const Buffer& buffer : buffers) {
            offsets_.push_back(std::exchange(bytes_, bytes_ + buffer.allocation->capacity()));
        }
        void* const start =
            mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) {
            findings.stop("environment", formatted("cannot allocate a replay's %zu bytes: %m; try --no-check", bytes_));
        }
        start_ = static_cast<uint8_t*>(start);
    }
    Differences(const Differences&) = delete;
    ~Differences() { munmap(start_, bytes_); }

    uint8_t& hasFinished() const { return start_[0]; }
    uint8_t& differs(size_t buffer) const { return start_[1 + buffer]; }
    uint8_t* of(size_t buffer) const { return start_ + offsets_[buffer]; }
    size_t count() const { return offsets_.size(); }

private:
    uint8_t* start_;
    size_t bytes_;
    std::vector<size_t> offsets_;
};

// An operator's kernel takes addresses in place of a closure, and has a request of its own.
struct OperatorEntry {
    std::vector<uint8_t*> arguments;
    uint64_t tilingKey;
    uint8_t *systemWorkspace, *userWorkspace;
    Request* request;
    std::vector<TensorSpan> tensors;
};

class KernelWork final : public Work {
public:
    KernelWork(const program::Submission& submission, std::vector<Buffer> buffers, bool takesIndices,
               const OperatorEntry* entry = nullptr)
        : submission_(submission),
          entry_(entry),
          buffers_(std::move(buffers)),
          arguments_(buffers_.size()),
          takesIndices_(takesIndices) {}

    ~KernelWork() override { submission_.release(submission_.closure); }

    void run() override {
        const auto start = std::chrono::steady_clock::now();
        Request& request = entry_ ? *entry_->request : settings.request;
        Attempt first(*this, request, {});
        milliseconds_ = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
        const Doubt own = first.report->findings.empty() ? Doubt{} : settle(first);
        ++findings.launches;
        // Both replays start from what was known before the launch.
        std::deque<Differences> differences;
        std::vector<int> causes;
        for (const Doubt& doubt : {inherited(first), own}) {
            if (doubt.cause != 0 && isWorthFollowing()) {
                replay(first, request, {doubt.fill, -1, doubt.fill < 0}, differences.emplace_back(buffers_), true);
                causes.push_back(doubt.cause);
            }
        }
        for (Footprint& footprint : first.footprints) {
            footprint.commit(*this);
        }
        if (entry_) {
            TensorRoles::warnOfGaps(entry_->tensors, first.footprints, *this);
        }
        for (size_t i = 0; i < causes.size(); ++i) {
            keepDoubts(differences[i], causes[i]);
        }
    }

private:
    // A read that results depend on: the supervisor's number for it, and the fill that shows it.
    struct Doubt {
        int cause = 0, fill = -1;
    };

    // One run of the kernel. A quiet one has no observers but the runtime's own.
    struct Attempt {
        Attempt(KernelWork& work, Request& request, Alteration alteration, bool isQuiet = false)
            : launch(work.taskFor(request, alteration)) {
            if (settings.checks) {
                launch.observe<Footprints>(work.buffers_, footprints, work, alteration);
            }
            launch.observe<Reach>(work.buffers_, work.ticket);
            if (!isQuiet) {
                sim::checker::Options options = launcher::readOptions(request.words());
                options.autoSync = work.submission_.autoSync;
                options.cleansAtEnd = work.submission_.cleansAtEnd;
                launcher::observeAsAsked(launch, request.words(), options, work.submission_.isWatched);
            }
            if (settings.checks && !isQuiet && work.entry_ && &request == work.entry_->request) {
                launch.observe<TensorRoles>(work.entry_->tensors);
            }
            // The program may have put a handler of its own in place of ours.
            struct sigaction usual;
            sigaction(SIGSEGV, nullptr, &usual);
            sim::handleSignal(SIGSEGV, onCrash);
            kernelThread = pthread_self();
            report = &launch.run();
            kernelThread = {};
            sigaction(SIGSEGV, &usual, nullptr);
        }

        std::string lines() const {
            std::string lines;
            for (const sim::Finding& finding : report->findings) {
                lines += launcher::findingLine(finding);
            }
            return lines + launcher::endLine(*report);
        }

        sim::Launch launch;
        std::deque<Footprint> footprints;
        const sim::Report* report;
    };

    // Of the launches from one place that have had the same to report.
    struct Habit {
        uint64_t count;
        Doubt doubt;
    };

    sim::Task taskFor(Request& request, Alteration alteration) const {
        sim::Task task = launcher::readTask(request.words(), *settings.device, submission_.kernel, submission_.blocks);
        task.arguments = {static_cast<uint8_t*>(submission_.closure)};
        if (entry_) {
            task.arguments = entry_->arguments;
            task.tilingKey = entry_->tilingKey;
            task.systemWorkspace = entry_->systemWorkspace;
            task.userWorkspace = entry_->userWorkspace;
        }
        task.registers = submission_.registers;
        task.mix = submission_.mix;
        task.cubeKernel = submission_.cubeKernel;
        task.fill = alteration.fill < 0 ? task.fill : alteration.fill;
        return task;
    }

    // A loop may launch thousands of times, so after the first few only each doubling of the count gets replays.
    static bool isDue(uint64_t count, uint64_t few) { return count <= few || (count & (count - 1)) == 0; }

    // What the host is about to look at always is.
    bool isWorthFollowing() const {
        static auto& counts = *new std::map<std::string, uint64_t>;
        return isDue(++counts[trail], 64) || streams.isIdle();
    }

    Doubt settle(const Attempt& first) {
        static auto& habits = *new std::map<std::string, Habit>;
        std::string key = trail;
        for (const sim::Finding& finding : first.report->findings) {
            key.append(finding.kind).append(finding.trail);
        }
        Habit& habit = habits[key];
        if (isDue(++habit.count, 4) || first.report->isStopped) {
            habit.doubt = consult(first);
        }
        return habit.doubt;
    }

    Doubt consult(const Attempt& first) {
        std::fflush(stdout);
        std::string lines = first.lines();
        for (const auto& [allocation, name, systemBytes] : buffers_) {
            lines += Line("buffer")
                         .text("name", name.c_str())
                         .number("size", allocation->bytes)
                         .text("words", allocation->name ? "" : allocation->words().c_str())
                         .done();
        }
        Request request =
            supervisor.ask(lines + Line("launch")
                                       .text("trail", trail.c_str())
                                       .text("library", first.launch.binary.path)
                                       .flag("takes_indices", takesIndices_ || buffers_.size() > arguments_)
                                       .done());
        if (first.report->isStopped) {
            findings.end();
        }
        for (; request["replay"]; request = supervisor.receive()) {
            const Differences differences(buffers_);
            const int fill = request["replay"].number("fill");
            replay(first, request, {launcher::readFill(request.words()), fill}, differences, false);
            for (size_t i = 0; differences.hasFinished() && i < differences.count(); ++i) {
                if (differences.differs(i)) {
                    supervisor.send(Line("difference").number("position", i).done());
                    supervisor.send(differences.of(i), buffers_[i].allocation->bytes);
                }
            }
            supervisor.send(Line("replayed").flag("finished", differences.hasFinished()).done());
        }
        const Record doubt = request["doubt"];
        return doubt ? Doubt{static_cast<int>(doubt.number("cause")), static_cast<int>(doubt.number("fill"))} : Doubt{};
    }

    static Doubt inherited(const Attempt& first) {
        for (const Footprint& footprint : first.footprints) {
            if (footprint.allocation.doubt.get() && footprint.hasReadDoubts()) {
                return {footprint.allocation.cause};
            }
        }
        return {};
    }

    void replay(const Attempt& first, Request& request, Alteration alteration, const Differences& differences,
                bool isQuiet) {
        std::fflush(stdout);
        const pid_t child = fork();
        if (child < 0) {
            findings.stop("environment", formatted("cannot start a replay: %m; try --no-check"));
        }
        if (child != 0) {
            while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
            }
            return;
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        sim::catchCrashes();
        // Other bytes in a loop's bound must not take up all the program's time.
        const uint64_t limit = request["launch"].number("timeout_ms"), ample = 5000 + 20 * milliseconds_;
        sim::limitTime(limit ? smaller(limit, ample) : ample);
        for (size_t i = 0; i < differences.count(); ++i) {
            first.footprints[i].rewind(differences.of(i));
        }
        const Attempt again(*this, request, alteration, isQuiet);
        for (size_t i = 0; !again.report->isStopped && i < differences.count(); ++i) {
            differences.differs(i) = first.footprints[i].compare(again.footprints[i], differences.of(i));
        }
        if (!isQuiet) {
            supervisor.send(again.lines());
        }
        differences.hasFinished() = !again.report->isStopped;
        _exit(0);
    }

    void keepDoubts(const Differences& differences, int cause) const {
        if (!differences.hasFinished()) {
            return doubts::blame(cause, false, trail);
        }
        for (size_t i = 0; i < differences.count(); ++i) {
            Allocation& allocation = *buffers_[i].allocation;
            if (differences.differs(i)) {
                doubts::add(allocation, {0, allocation.bytes}, differences.of(i), cause);
            }
            // No copy tells when the host looks at this, nor whether it ever does.
            if (differences.differs(i) && allocation.home != Home::Device) {
                doubts::deliver(allocation, {0, allocation.bytes}, trail);
                allocation.doubt.clear();
            }
        }
    }

    const program::Submission submission_;
    const OperatorEntry* const entry_;
    // Those of its arguments come first. Nothing says what the others hold.
    std::vector<Buffer> buffers_;
    const size_t arguments_;
    const bool takesIndices_;
    uint64_t milliseconds_ = 0;
};

}  // namespace ascbuild::acl
