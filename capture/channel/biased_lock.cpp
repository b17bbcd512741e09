#include "capture/channel/biased_lock.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gpuscope::capture {
namespace {

long membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0); }

void backOff(int tries) { tries < 100 ? sched_yield() : usleep(50); }

}  // namespace

void BiasedLock::bias() {
    const long offered = membarrier(MEMBARRIER_CMD_QUERY);
    biased_ = offered > 0 && offered & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

void BiasedLock::lockShared() {
    for (int tries = 0; held_.exchange(true, std::memory_order_acquire); ++tries) backOff(tries);
    if (!biased_.load(std::memory_order_relaxed)) return;
    biased_ = false;
    // Registering can take milliseconds, so it waits until it is needed.
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    for (int tries = 0; firstInside_.load(std::memory_order_acquire); ++tries) backOff(tries);
}

}  // namespace gpuscope::capture
