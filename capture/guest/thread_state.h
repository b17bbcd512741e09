// What the guest keeps for each thread of the program.
#pragma once

#include <cstdint>
#include <utility>

namespace gpuscope::capture {

struct GlContext;

struct ThreadState {
    bool insideCall = false;  // Calls that a driver or loader makes itself are not the program's.
    uint32_t contextId = 0;
    GlContext* context = nullptr;
};

__attribute__((tls_model("initial-exec"))) inline constinit thread_local ThreadState thisThread;

// True while in the driver; false while in a callback from the driver to the program.
class InsideCall {
public:
    explicit InsideCall(bool inside) : before_(std::exchange(thisThread.insideCall, inside)) {}
    ~InsideCall() { thisThread.insideCall = before_; }
    InsideCall(const InsideCall&) = delete;
    InsideCall& operator=(const InsideCall&) = delete;

private:
    bool before_;
};

// Programs make calls from their own static destructors, so the guest's state is never destroyed.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

}  // namespace gpuscope::capture
