// Writes the fuzz targets' first inputs, from what drivers really wrote. Usage: fuzz_seeds FOLDER CAPTURE...
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "capture/recorder/call_writer.h"
#include "decode/analysis/resource_uses.h"
#include "decode/descriptors/stage_slots.h"
#include "inspect/hardware/hardware_event.h"
#include "replay/reader/call_reader.h"

namespace {

using namespace gpuscope;
using namespace gpuscope::decode;
using Words = std::span<const uint32_t>;

class Seeds {
public:
    explicit Seeds(std::filesystem::path folder) : folder_(std::move(folder)) {}

    void addCapture(const std::string& path) {
        const auto file = storage::CaptureFile::open(path);
        addCalls(*file);
        for (const storage::Run& run : file->runs()) {
            if (!run.chip) continue;
            addRun(inspect::RunData(*file, run.id));
            for (const inspect::DriverOutput& output : inspect::driverOutput(*file, run.id)) addLog(output.text);
        }
    }

private:
    void write(const char* target, std::string_view bytes) const {
        std::filesystem::create_directories(folder_ / target);
        std::ofstream(folder_ / target / fmt::format("{:016x}", std::hash<std::string_view>()(bytes))) << bytes;
    }

    void write(const char* target, unsigned choices, Words words) const {
        write(target, std::string{char(chip_), char(choices)} + api::asString(std::as_bytes(words)));
    }

    // Each function's first call, in runs of a few.
    void addCalls(storage::CaptureFile& file) {
        replay::CallReader reader(file);
        std::string records;
        while (const replay::RecordedCall* call = reader.next()) {
            if (call->record.bytes().size() > 1024 || !functions_.insert(call->function->id).second) continue;
            std::vector<std::byte> record(call->record.bytes().begin(), call->record.bytes().end());
            capture::headerOf(record.data()).function = uint16_t(call->function->id);
            records += api::asString(record);
            if (records.size() > 400) write("calls", std::exchange(records, {}));
        }
        write("calls", records);
    }

    // One shader's NIR and code at a time.
    void addLog(std::string_view text) const {
        for (size_t end = 0; !text.empty(); text.remove_prefix(end)) {
            end = std::min(text.find("shader: MESA_SHADER", 1), text.size());
            if (end < 12000) write("nir", text.substr(0, end));
        }
    }

    void addDumps(Words words) const {
        words = words.first(std::min<size_t>(words.size(), 12));
        std::string indexed, ring, stream, bytes, core = "ring name: gfx\nRptr: 0x2 Wptr: 0x8 RB mask: ff\n";
        for (size_t at = 0; at < words.size(); ++at) {
            indexed += fmt::format("[ 3.0] [drm] ib[{}]=0x{:08X}\r\n", at, words[at]);
            ring += fmt::format("gfx.ring[{:4}] == {:#010x}{}\n", at, words[at], at == 3 ? " *" : "");
            stream += fmt::format("[0x1@0x1000 + {:#06x}]\t[ \x1b[34m{:#010x}\x1b[0m]\n", 4 * at, words[at]);
            core += fmt::format("{:#x} \t {:#x}\n", 4 * at, words[at]);
            bytes += fmt::format("{:08x}  {:02x}  |....|\n{}", 4 * at,
                                 fmt::join(std::as_bytes(words.subspan(at, 1)), " "), at == 5 ? "*\n" : "");
        }
        for (const std::string& dump :
             {indexed, ring, stream, core, bytes, fmt::format("uint32_t ib[] = {{{:#x}}};", fmt::join(words, ", ")),
              fmt::format("{:08x}\fstd140; struct S {{ vec3 a; mat2x3 b[2]; }}; S s[2]; uint c @ 0x10",
                          fmt::join(words, " "))})
            write("dumps", dump);
    }

    void addDraw(const Chip& chip, const inspect::EventDraw& draw) const {
        const RegisterState& state = draw.hardware.registers;
        std::vector<uint32_t> targets;
        for (const SetRegister& set : state.all()) {
            const auto word = state.table().decodeRun(set.offset, {&set.value, 1});
            if (word[0].name.starts_with("CB_") || word[0].name.starts_with("DB_"))
                targets.insert(targets.end(), {set.offset / 4 % 1024, set.value});
        }
        write("descriptors", unsigned(DescriptorKind::ColorTarget), targets);
        for (const ShaderLaunch& launch : draw.hardware.shaders) {
            const Program program = disassemble(chip, *draw.memory, launch.code, launch.waveSize);
            if (program.words.size() < 400) write("isa", launch.waveSize == 32, program.words);
            if (!program.isVliw()) {
                for (const auto& use :
                     findResourceUses(program, {launch.code, launch.userSgprs}, *draw.memory).descriptors)
                    write("descriptors", unsigned(use.role), use.words);
            } else if (const auto slot = resourceInSlot(state, launch.stage, 18)) {
                std::vector<uint32_t> words;
                for (const DecodedWord& word : slot->descriptor.words) words.push_back(word.value);
                write("descriptors", unsigned(slot->descriptor.kind), words);
            }
        }
    }

    void addRun(const inspect::RunData& data) {
        chip_ = size_t(&chipNamed(data.chip().name) - allChips().data());
        inspect::HardwareRun run(data);
        for (const auto& submission : data.submissions().first(std::min<size_t>(data.submissions().size(), 16))) {
            for (const inspect::CommandBuffer& buffer : data.commandBuffers(submission)) {
                write("packets", unsigned(submission.ring) | (submission.usesRelocations ? 4 : 8), buffer.words);
                if (submission.number == 0) addDumps(buffer.words);
            }
            for (const inspect::EventDraw& draw : run.submissions({&submission, 1}).draws) addDraw(data.chip(), draw);
        }
    }

    std::filesystem::path folder_;
    std::set<api::Fn> functions_;
    size_t chip_ = 0;
};

}  // namespace

int main(int count, char** arguments) try {
    if (count < 3) throw std::runtime_error("usage: fuzz_seeds FOLDER CAPTURE...");
    Seeds seeds(arguments[1]);
    for (const char* path : std::span(arguments + 2, arguments + count)) seeds.addCapture(path);
} catch (const std::exception& error) {
    fmt::print(stderr, "fuzz_seeds: {}\n", error.what());
    return 2;
}
