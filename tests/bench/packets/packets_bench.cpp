// How fast the packets of a recorded run become register state. Usage: packets_bench FILE.gscope
#include <fmt/core.h>

#include <ctime>

#include "decode/packets/packet_walker.h"
#include "inspect/hardware/hardware_event.h"

using namespace gpuscope;

namespace {

double processorSeconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

struct Buffer {
    decode::Ring ring;
    std::vector<uint32_t> words;
};

// Padding is left out of the count, as it is the quickest of all to decode.
void measure(const decode::Chip& chip, const std::vector<Buffer>& buffers, bool keepsStateAtDraws) {
    uint64_t bytes = 0, packets = 0, draws = 0;
    decode::RegisterState state(chip.generation), atDraw = state;
    const double start = processorSeconds();
    while (processorSeconds() - start < 1) {
        for (const Buffer& buffer : buffers) {
            decode::PacketWalker walker(chip.generation, buffer.ring, buffer.words);
            while (const auto packet = walker.next()) {
                state.apply(*packet, {0, uint32_t(packets++)});
                if (packet->words.size() > 1 && !(packet->words.size() > 2 && packet->is("NOP")))
                    bytes += packet->words.size_bytes();
                if (!keepsStateAtDraws || !decode::launchKind(*packet)) continue;
                atDraw = state;
                ++draws;
            }
        }
    }
    const double seconds = processorSeconds() - start;
    fmt::print("{:10} {:26} {:6.0f} MB/s {:6.1f} M packets/s", chip.name,
               keepsStateAtDraws ? "with a copy at each draw" : "into register state", double(bytes) / seconds / 1e6,
               double(packets) / seconds / 1e6);
    if (keepsStateAtDraws) fmt::print(" {:6.2f} M draws/s", double(draws) / seconds / 1e6);
    fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error("usage: packets_bench FILE.gscope");
    const auto file = storage::CaptureFile::open(argv[1]);
    for (const storage::Run& run : file->runs()) {
        if (!run.chip) continue;
        const inspect::RunData data(*file, run.id);
        std::vector<Buffer> buffers;
        for (const inspect::Submission& submission : data.submissions()) {
            for (auto& buffer : data.commandBuffers(submission))
                buffers.push_back({submission.ring, std::move(buffer.words)});
        }
        for (const bool keepsStateAtDraws : {false, true}) measure(data.chip(), buffers, keepsStateAtDraws);
    }
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "packets_bench: {}\n", error.what());
    return 2;
}
