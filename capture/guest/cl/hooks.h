// What the guest does around particular OpenCL calls, beyond recording them.
#pragma once

#include "capture/guest/call.h"

struct _cl_event;

namespace gpuscope::capture {

struct Callback;

// Lives for one call.
class ClHooks {
public:
    // May change `slots`, the arguments that the driver will get.
    ClHooks(Call& call, uint64_t* slots);
    ClHooks(const ClHooks&) = delete;
    ClHooks& operator=(const ClHooks&) = delete;

    // Where the driver will say how much a query wrote.
    const size_t& infoBytes() const { return *infoBytes_; }
    void returned();
    void recorded();

private:
    void beforeEnqueue(uint64_t* slots);
    void afterEnqueue();
    bool succeeded() const;

    Call& call_;
    Callback* callback_ = nullptr;
    size_t ownInfoBytes_ = 0;
    const size_t* infoBytes_ = &ownInfoBytes_;
    _cl_event* ownEvent_ = nullptr;
    _cl_event** event_ = nullptr;  // Set when the guest needs the command's event.
};

}  // namespace gpuscope::capture
