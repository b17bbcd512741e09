// Counts what each instruction does. docs/debugger.md has the rules for transactions and bank conflicts.
#pragma once

#include <map>

#include "decode/debug/messages.h"
#include "vgpu/waves/observer.h"

namespace gpuscope::vgpu {

class Profiler : public Observer {
public:
    // Before the wave's next instruction, which is to be observed by this.
    void count(const Wave& wave);
    // Of the instructions that ran, by address.
    std::vector<decode::debug::Counts> counts() const;

private:
    static constexpr uint64_t kPageWords = 256;
    using Page = std::array<decode::debug::Counts, kPageWords>;

    void accesses(const Wave& wave, uint64_t instructionAddress, const Access& access) override;

    std::map<uint64_t, Page> pages_;
    std::pair<const uint64_t, Page>* lastPage_ = nullptr;
    decode::debug::Counts* current_ = nullptr;
};

}  // namespace gpuscope::vgpu
