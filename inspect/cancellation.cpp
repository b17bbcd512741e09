#include "inspect/cancellation.h"

#include <stdexcept>
#include <utility>

namespace gpuscope::inspect {
namespace {

thread_local WorkWatch::KeepsGoing watch;

}  // namespace

WorkWatch::WorkWatch(KeepsGoing keepsGoing) : outer_(std::exchange(watch, std::move(keepsGoing))) {}

WorkWatch::~WorkWatch() { watch = std::move(outer_); }

bool isCancelled(uint64_t done, uint64_t total) { return watch && !watch(done, total); }

void throwIfCancelled(uint64_t done, uint64_t total) {
    if (isCancelled(done, total)) throw std::runtime_error("the work was cancelled");
}

}  // namespace gpuscope::inspect
