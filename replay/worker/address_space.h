// Stands in for the memory of one captured process: its mappings, its SVM, and its own memory that drivers used.
#pragma once

#include <map>
#include <vector>

#include "api/record.h"
#include "api/region.h"

namespace gpuscope::replay {

class AddressSpace {
public:
    struct Range {
        std::byte* actual = nullptr;  // Null when the replay could not map or allocate it.
        uint64_t size = 0;
        // An image's mapping has the pitches of the replay's driver.
        uint64_t rowPitch = 0, slicePitch = 0;
        bool isSvm = false;
    };

    AddressSpace() = default;
    ~AddressSpace();
    AddressSpace(const AddressSpace&) = delete;
    AddressSpace& operator=(const AddressSpace&) = delete;

    // A range starts with no size; gpuscopeMapped gives it one. One address may be mapped several times.
    void add(uint64_t address, const Range& range);
    void setSize(uint64_t address, uint64_t size);
    void remove(uint64_t address);

    // The place of `size` bytes of the program's own memory, `offset` after a pointer. Distances between nearby
    // pointers, and alignment, are as they were: interleaved arrays and rectangles need no further care.
    std::byte* ownMemory(uint64_t pointer, uint64_t offset = 0, uint64_t size = 0);
    // In a range if there is one; otherwise in own memory.
    std::byte* translate(uint64_t address, uint64_t size = 0);
    // The start of the SVM allocation that holds the address, or 0.
    uint64_t svmAllocationOf(uint64_t address) const;

    void write(uint64_t address, const api::Region& region, api::Bytes packed);
    std::vector<std::byte> read(uint64_t address, const api::Region& region);

    // Data may hold pointers into SVM, as a linked list does. Any aligned word that looks like one is taken for one.
    bool hasSvm() const { return svmCount_ > 0; }
    void relocate(std::span<std::byte> data) const;

private:
    using Ranges = std::multimap<uint64_t, Range>;

    Ranges::const_iterator find(uint64_t address) const;
    std::byte* locate(uint64_t address, api::Region& region);

    Ranges ranges_;
    size_t svmCount_ = 0;
    std::map<uint32_t, std::byte*> windows_;  // By the top half of the address.
};

}  // namespace gpuscope::replay
