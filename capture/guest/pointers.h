// Attaches the memory behind a call's pointers, by the extent that the API table gives each.
#pragma once

#include <optional>

#include "capture/guest/call.h"

namespace gpuscope::capture {

void attachInputs(Call& call);

// Made just before the driver runs, since sizes depend on state that the call may change.
class Outputs {
public:
    explicit Outputs(const Call& call);

    // `infoBytes` is how much an OpenCL query wrote.
    void attach(Call& call, size_t infoBytes) const;

private:
    static constexpr size_t kSample = 32;
    static constexpr size_t kMostOutputs = 8;

    struct Output {
        size_t parameter;
        size_t size;
        std::byte head[kSample], tail[kSample];
    };

    size_t count_ = 0;
    Output outputs_[kMostOutputs];
};

}  // namespace gpuscope::capture
