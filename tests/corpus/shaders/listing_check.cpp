#include "tests/corpus/shaders/listing_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/analysis/live_registers.h"
#include "decode/binary/elf_file.h"
#include "decode/text.h"
#include "inspect/shaders/compilers.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using namespace decode::text;

// Words, with what two versions of LLVM spell differently made alike.
std::vector<std::string> gcnWords(std::string_view text) {
    std::string spaced(text);
    // Of a permlane's op_sel, only the first two bits mean anything.
    if (const size_t at = spaced.find("op_sel:["); at != spaced.npos && spaced.starts_with("v_permlane"))
        spaced.resize(at + 11);
    std::ranges::replace(spaced, ',', ' ');
    std::vector<std::string> words;
    for (std::string_view word : split(spaced, ' ')) words.emplace_back(word);
    words[0] = gcnOpcode(words[0]).name;
    std::erase_if(words, [](const std::string& word) { return word == "wait_exp:0" || word == "wait_vdst:0"; });
    for (std::string& word : words) {
        if (word == "null" && words[0].starts_with("s_")) word = "0";
        std::string_view rest = word;
        if (const std::optional<int64_t> number = takeNumber(rest); number && rest.empty())
            word = std::to_string(uint32_t(*number));
    }
    return words;
}

bool agreesOnGcn(const Instruction& ours, std::string_view printed) {
    std::vector<std::string> a = gcnWords(ours.text);
    std::vector<std::string> b = gcnWords(printed);
    if (a.size() != b.size()) return false;
    for (size_t i = 1; i < a.size(); ++i) {
        // Labels, relocated symbols, and the length of an image address, are not in the encoding.
        if (a[i].starts_with("L_") || containsAny(b[i], {"@", "SCRATCH_RSRC", "post_getpc", "\"\""})) a[i] = b[i];
        if (i == 2 && ours.operands.size() > 1 && ours.operands[1].inferred &&
            leadingNumber(b[i].substr(b[i].find_first_not_of("v["))) == ours.operands[1].index)
            a[i] = b[i];
    }
    return a == b;
}

// The GPRs that a line names, with their swizzles.
std::vector<std::string> vliwRegisters(std::string_view text) {
    std::vector<std::string> registers;
    for (size_t at = 1; at + 1 < text.size(); ++at) {
        if ((text[at] != 'R' && text[at] != 'T') || isWordCharacter(text[at - 1])) continue;
        std::string_view rest = text.substr(at + 1);
        consume(rest, "[");
        std::optional<int64_t> number = takeNumber(rest);
        if (!number) continue;
        // AMD numbers the clause temporaries from R127 down, and a newer Mesa from R124 up. It prints R123 as PV or PS.
        if (text[at] == 'T' || *number >= 124) number = 124;
        if (*number == 123) continue;
        rest = rest.substr(0, rest.find_first_of(" ,|"));
        registers.push_back(fmt::format("{}.{}", *number, after(rest, ".")));
    }
    return registers;
}

bool agreesOnVliw(const Instruction& ours, std::string_view printed) {
    const std::string padded = fmt::format(" {} ", printed);
    std::string name = ours.opcode->name;
    if (name == "ALU_EXT") return true;  // Mesa prints it with no text.
    if (name == "NOP" && !contains(padded, " NOP ")) name = ours.slot ? "ALU_NOP" : "CF_NATIVE";
    if (!contains(padded, fmt::format(" {} ", name)) && !contains(padded, fmt::format(" {}_sat ", name)) &&
        !contains(padded, fmt::format(" {}*", name)) && !contains(padded, fmt::format(" {}/", name)))
        return false;
    if (ours.slot && !contains(padded, fmt::format(" {}:", ours.slot))) return false;
    const std::vector<std::string> theirs = vliwRegisters(padded);
    const auto isPrinted = [&](const std::string& each) {
        // Mesa leaves out the channels of an index register, and adds an unused one to a fetch's address.
        return std::ranges::any_of(theirs, [&](const std::string& other) {
            return other == each || (!ours.slot && (each.starts_with(other) || other.starts_with(each)));
        });
    };
    const std::vector<std::string> own = vliwRegisters(ours.text);
    return std::ranges::all_of(own, isPrinted) && (!ours.slot || own.size() == theirs.size());
}

}  // namespace

void ListingCheck::checkLog(std::string_view text, const std::string& origin) {
    const DriverLog log = parseDriverLog(text);
    for (const PrintedNir& nir : log.nir) {
        nirLines += nir.shader.lines.size();
        for (const NirLine& line : nir.shader.lines)
            if (line.kind == NirLine::Kind::Unknown) failures.push_back(origin + ": unknown NIR: " + line.text);
        for (const NirValue& value : nir.shader.values)
            if (value.name[0] == 's' && value.definitions.size() != 1)
                failures.push_back(
                    fmt::format("{}: {} has {} definitions", origin, value.name, value.definitions.size()));
    }
    for (const PrintedListing& listing : log.listings) {
        if (listing.instructions.empty() || !listing.hasEncodings || !seen_.insert(listing.words()).second) continue;
        const std::optional<size_t> compiled = findNir(log, listing).compiled;
        const NirShader* nir = compiled ? &log.nir[*compiled].shader : nullptr;
        if (!nir) ++explained["no NIR was printed: " + (listing.isVliw ? "copy or fetch shader" : listing.title)];
        const Allocation allocation{.waveSize = listing.waveSize(),
                                    .vgprs = listing.statistic(listing.isVliw ? "gprs" : "VGPRS").value_or(0),
                                    .sgprs = listing.statistic("SGPRS").value_or(0),
                                    .ldsBytes = listing.statistic("LDS").value_or(0),
                                    .groupItems = nir ? nir->groupItems().value_or(0) : 0,
                                    .ldsLimitsWaves = startsWithAny(listing.title, {"Compute", "Pixel"})};
        const std::string place = fmt::format("{}:{}", origin, listing.logLine + 1);
        const Program program = disassemble(chip_, listing.words(), allocation.waveSize);
        checkInstructions(listing, program, place);
        checkRegisters(program, allocation, place);
        if (listing.statistic("Max Waves")) checkOccupancy(listing, nir, allocation, place);
    }
}

bool ListingCheck::checkOpenCl(const std::string& path) {
    inspect::CompiledKernels compiled;
    try {
        compiled = inspect::compileWithClang(chip_, path, {"-Xclang", "-target-feature", "-Xclang", "+DumpCode", "-w"});
    } catch (const std::runtime_error&) {
        return false;
    }
    const std::string listings = "\n" + std::string(ElfFile(compiled.elf).sectionBytes(".AMDGPU.disasm"));
    for (const Kernel& kernel : compiled.object.kernels) {
        if (!contains(functionOfLlvmIr(compiled.llvmIr, kernel.name), "amdgpu_kernel") ||
            !seen_.insert(kernel.words).second)
            continue;
        const std::string origin = fmt::format("{} of {}", kernel.name, path);
        const Program program = disassemble(chip_, kernel.words, kernel.allocation.value().waveSize);
        checkRegisters(program, *kernel.allocation, origin);
        if (!program.isVliw()) {
            checkInstructions(parseDriverLog(after(listings, "\n" + kernel.name + ":")).listings.at(0), program,
                              origin);
            continue;
        }
        explained["instructions that decode, but that LLVM lists in no comparable form"] += program.instructions.size();
        const auto data = std::ranges::find(program.instructions, &dataOpcode(), &Instruction::opcode);
        if (data == program.instructions.end()) continue;
        // The count of a clause has seven bits, so exactly 128 slots are then cut off.
        const auto isCutOff = [&](const Instruction& each) {
            return each.offset >= data->offset && each.offset < data->offset + 128 * 8 - 8;
        };
        if (std::any_of(program.instructions.begin(), data, isCutOff)) {
            failures.push_back(origin + " has data");
        } else {
            ++explained["kernels with data, as LLVM wrote an ALU clause longer than its count can say"];
        }
    }
    return true;
}

void ListingCheck::checkInstructions(const PrintedListing& listing, const Program& program, const std::string& origin) {
    const auto matches = matchListing(listing, program);
    if (!matches) return failures.push_back(origin + ": instruction boundaries differ");
    for (size_t i = 0; i < matches->size(); ++i) {
        const Instruction& ours = program.instructions[i];
        if ((*matches)[i] == kNoInstruction && !program.isVliw()) continue;
        ++instructions;
        const std::string printed = (*matches)[i] == kNoInstruction ? "" : listing.instructions[(*matches)[i]].text;
        if (!(program.isVliw() ? agreesOnVliw(ours, printed) : agreesOnGcn(ours, printed)))
            failures.push_back(fmt::format("{}: '{}' was printed as '{}'", origin, ours.text, printed));
        const std::span words = program.wordsOf(ours);
        if (!program.isVliw() && chip_.generation < Generation::Gfx8 && !containsAny(printed, {"@", "SCRATCH_RSRC"})) {
            const std::string distance = fmt::format("{} {}", ours.opcode->name, uint16_t(words[0]));
            const bool hasLabel = ours.target != kNoInstruction && ours.encoding == "SOPP";
            toAssemble_[hasLabel ? distance : ours.text] = {words.begin(), words.end()};
        }
    }
}

void ListingCheck::checkRegisters(const Program& program, const Allocation& allocation, const std::string& origin) {
    ++shaders;
    const LiveRegisters live = findLiveRegisters(program);
    const uint32_t sgprs = chip_.cores.sgprsPerSimd ? allocation.sgprs : sgpr::kGeneralCount;
    if (live.vector.peak > allocation.vgprs || live.scalar.peak > sgprs) {
        failures.push_back(fmt::format("{}: {} and {} registers are live, of {} and {}", origin, live.vector.peak,
                                       live.scalar.peak, allocation.vgprs, sgprs));
    }
}

// Each cause is put right in turn, and is named only if that changes our answer. In the end the two must be equal.
void ListingCheck::checkOccupancy(const PrintedListing& listing, const NirShader* nir, const Allocation& allocation,
                                  const std::string& origin) {
    const uint32_t mesa = listing.statistic("Max Waves").value_or(0);
    uint32_t ours = findOccupancy(chip_, allocation).waves;
    if (ours == mesa) return void(++equalOccupancy);
    if (listing.title.starts_with("GS Copy") && mesa == 0)
        return void(++explained["waves: Mesa prints 0 for a copy shader"]);
    Allocation changed = allocation;
    Chip chip = chip_;
    const auto explain = [&](const char* cause) {
        const uint32_t waves = findOccupancy(chip, changed).waves;
        if (ours != mesa && std::exchange(ours, waves) != waves) ++explained[cause];
    };
    if (changed.ldsBytes && changed.groupItems)
        changed.ldsBytes /= (changed.groupItems + changed.waveSize - 1) / changed.waveSize;
    changed.groupItems = 0;
    explain("waves: Mesa does not count in whole work-groups");
    if (chip.cores.sgprsPerSimd) chip.cores.sgprsPerSimd = chip.cores.sgprsPerSimd / changed.sgprs * 16;
    changed.sgprs = 16;
    explain("waves: Mesa counts SGPRs in eights, and gfx8 and gfx9 give out sixteen");
    const uint32_t granule = vgprGranule(chip, changed.waveSize);
    changed.vgprs = (changed.vgprs + granule - 1) / granule * granule;
    changed.waveSize = 64;
    explain("waves: Mesa counts a wave of 32 lanes as one of 64");
    if (nir && nir->stage == "fragment")
        changed.ldsBytes += kLdsBytesPerInterpolant * uint32_t(leadingNumber(nir->property("inputs")).value_or(0));
    explain("waves: a pixel shader's interpolants are in Mesa's count but not in the LDS that it prints");
    if (ours != mesa) failures.push_back(fmt::format("{}: {} waves fit, and Mesa says {}", origin, ours, mesa));
}

void ListingCheck::checkReassembly() {
    std::vector<std::string> lines;
    for (const auto& [text, words] : toAssemble_) lines.push_back(text);
    if (lines.empty()) return;
    const std::vector<std::vector<uint32_t>> assembled = assemble(chip_, lines);
    for (size_t i = 0; i < lines.size(); ++i) {
        if (assembled[i] == toAssemble_[lines[i]]) {
            ++reassembled;
        } else if (text::contains(lines[i], " off") && lines[i].starts_with("exp ") && !assembled[i].empty() &&
                   disassemble(chip_, assembled[i]).instructions[0].text == lines[i]) {
            ++explained["exports that reassemble but for the register field of a channel that is off"];
        } else {
            failures.push_back(fmt::format("'{}' does not assemble to its bytes", lines[i]));
        }
    }
}

}  // namespace gpuscope::test
