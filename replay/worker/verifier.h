// Compares what a replay gets with what the program got, and keeps the account.
#pragma once

#include <string_view>

#include "api/record.h"
#include "replay/protocol/messages.h"

namespace gpuscope::replay {

// How bytes are read, to say by how much they differ and to apply a tolerance (docs/replay.md states it).
enum class Element : uint8_t { Byte, Word, Norm8, Norm16, Norm32, Half, Float };

struct DataShape {
    Element element = Element::Word;
    size_t pixelBytes = 0;  // 0 when the data is no picture.
    size_t rowBytes = 0;
};

class Verifier {
public:
    Report report;
    bool enabled = false;

    void noteDevice(const std::string& device, const std::string& driver, std::string_view recordedDevice,
                    std::string_view recordedDriver);
    void problem(uint64_t call, std::string text);
    void mismatch(uint64_t call, std::string text);
    void compareData(uint64_t call, std::string_view what, api::Bytes recorded, api::Bytes replayed,
                     const DataShape& shape, bool exact);
    // A query's answer, which only the same driver must repeat.
    void compareAnswer(uint64_t call, std::string_view what, api::Scalar type, api::Bytes recorded,
                       api::Bytes replayed);
};

// Outputs start as this, so that the bytes that a call leaves alone can be told from those that it writes.
void poison(api::Bytes recorded, std::byte* output);
// Gives elements that are still poisoned their recorded values. False when all were.
bool restoreUntouched(api::Bytes recorded, std::byte* output, size_t elementBytes);

}  // namespace gpuscope::replay
