#include "tests/fuzz/targets.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "decode/binary/elf_file.h"

namespace gpuscope::test {

std::span<const FuzzTarget> fuzzTargets() {
    static constexpr FuzzTarget kTargets[] = {
        {"calls", readCallChunk}, {"packets", readPackets}, {"descriptors", readDescriptors}, {"isa", readIsa},
        {"nir", readNir},         {"dumps", readHexDump},   {"binaries", readBinary},
    };
    return kTargets;
}

void FuzzTarget::run(std::string_view input) const {
    try {
        read(input);
    } catch (const std::runtime_error& refusal) {
        require(*refusal.what() != 0, "a refusal names its cause");
    }
}

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

ChipInput::ChipInput(std::string_view input) {
    if (input.size() < 2) throw std::runtime_error("it names no chip");
    chip = decode::allChips()[uint8_t(input[0]) % decode::allChips().size()];
    choices = uint8_t(input[1]);
    words = decode::wordsOf(input.substr(2));
}

size_t ChipInput::read(decode::GpuAddress address, std::span<std::byte> out) const {
    const auto bytes = std::as_bytes(std::span(words));
    const auto rest = bytes.subspan(std::min<size_t>(uint16_t(address), bytes.size()));
    const size_t size = std::min(rest.size(), out.size());
    std::ranges::copy(rest.first(size), out.begin());
    return size;
}

}  // namespace gpuscope::test

// libFuzzer's entry. GPUSCOPE_FUZZ_TARGET names the target.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-identifier-naming)
    using gpuscope::test::FuzzTarget;
    static const FuzzTarget target = [] {
        const char* name = std::getenv("GPUSCOPE_FUZZ_TARGET");
        const auto targets = gpuscope::test::fuzzTargets();
        const auto found = std::ranges::find(targets, name ? name : "", &FuzzTarget::name);
        gpuscope::test::require(found != targets.end(), "GPUSCOPE_FUZZ_TARGET names a target");
        return *found;
    }();
    target.run({data, size});
    return 0;
}
