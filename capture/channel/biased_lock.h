// A lock that costs its first thread no atomic operation, until a second thread uses it.
//
// Most programs make all their calls on one thread, and there an atomic exchange would be half of a call's cost.
#pragma once

#include <atomic>

namespace gpuscope::capture {

class BiasedLock {
public:
    // Exactly one thread may pass true, and it must do so each time.
    class Guard {
    public:
        Guard(BiasedLock& lock, bool isFirstThread) : lock_(lock), biased_(isFirstThread && lock.tryBiased()) {
            if (!biased_) lock_.lockShared();
        }
        ~Guard() { (biased_ ? lock_.firstInside_ : lock_.held_).store(false, std::memory_order_release); }
        Guard(const Guard&) = delete;
        Guard& operator=(const Guard&) = delete;

    private:
        BiasedLock& lock_;
        bool biased_;
    };

    // By the first thread, while it holds the lock unbiased. Does nothing where the kernel could not revoke the bias.
    void bias();
    // In a forked child, whose other threads are gone.
    void reset() { biased_ = firstInside_ = held_ = false; }

private:
    bool tryBiased() {
        firstInside_.store(true, std::memory_order_relaxed);
        // Only the compiler is held back here. The thread that revokes the bias supplies the processor's barrier.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (biased_.load(std::memory_order_relaxed)) return true;
        firstInside_.store(false, std::memory_order_release);
        return false;
    }
    void lockShared();

    std::atomic<bool> biased_{false}, firstInside_{false}, held_{false};
};

}  // namespace gpuscope::capture
