// Calls the real driver, from the guest and from the replay worker alike.
#pragma once

#include <atomic>

#include "api/function.h"
#include "api/function_ids.h"

namespace gpuscope::api {

// Each program that calls drivers defines this. Null when the driver lacks the function.
void* findDriverFunction(const Function& function);

extern std::atomic<void*> driverFunctions[];

inline void* driverFunction(Fn id) {
    void* address = driverFunctions[size_t(id)].load(std::memory_order_relaxed);
    if (!address)
        driverFunctions[size_t(id)].store(address = findDriverFunction(function(id)), std::memory_order_relaxed);
    return address;
}

}  // namespace gpuscope::api

// DRIVER(glFinish)(): the API's header supplies the type, and the symbol itself is never linked.
#define DRIVER(name) reinterpret_cast<decltype(&::name)>(::gpuscope::api::driverFunction(::gpuscope::api::Fn::name))
