// What the generated entry points need. Each packs its arguments into slots and calls intercept().
#pragma once

#include <cstddef>
#include <cstdint>

#include "api/function.h"

#define ENTRY_POINT extern "C" __attribute__((visibility("default")))

namespace gpuscope::capture {

// `slots` has room for the result after the arguments.
uint64_t intercept(api::Fn id, uint64_t* slots);

extern void* const kEntryPoints[];  // By function id; null for gpuscope's own.
extern const char* const kClDispatchOrder[];
extern const size_t kClDispatchSize;

}  // namespace gpuscope::capture
