// The forms are those of si_shader_dump with LLVM and with ACO, r600_bytecode_disasm and r600's sb disassembler.
#include "decode/nir/driver_log.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

// Removes the leading words of eight hex digits.
std::vector<uint32_t> takeEncoding(std::string_view& text) {
    std::vector<uint32_t> words;
    for (text = trim(text); text.size() == 8 || (text.size() > 8 && text[8] == ' '); text = trim(text.substr(8))) {
        uint32_t word = 0;
        if (std::from_chars(text.data(), text.data() + 8, word, 16).ptr != text.data() + 8) break;
        words.push_back(word);
    }
    return words;
}

class ListingReader {
public:
    explicit ListingReader(std::vector<PrintedListing>& listings) : listings_(listings) {}

    void add(std::string_view line, uint32_t number) {
        number_ = number;
        if (line == "SHADER KEY") return open(Section::Key);
        if (line.starts_with("bytecode ") || line.starts_with("===== SHADER #")) open(Section::Bytecode);
        if (line.starts_with("Shader ") && line.ends_with(" disassembly:")) return openPart(line);
        if (line == "*** SHADER STATS ***" && section_ != Section::None) return enter(Section::Statistics);
        if (section_ == Section::Key) readKey(line);
        if (section_ == Section::Statistics) readStatistic(line);
        if (section_ == Section::Bytecode) return readBytecode(line);
        if (section_ == Section::Disassembly) readPart(line);
        if (section_ == Section::None) readAssembly(line);
    }

    void finish() { enter(Section::None); }

private:
    enum class Section : uint8_t { None, Key, Disassembly, Statistics, Bytecode };

    PrintedListing& current() { return listings_.back(); }

    void enter(Section section) {
        if (section_ == Section::Disassembly) linkBranches();
        section_ = section;
    }

    void open(Section section) {
        finish();
        listings_.push_back({.isVliw = section == Section::Bytecode, .logLine = number_});
        offset_ = 0;
        section_ = section;
    }

    void openPart(std::string_view line) {
        if (section_ != Section::Key && section_ != Section::Disassembly) open(Section::Disassembly);
        enter(Section::Disassembly);
        line = line.substr(0, line.rfind(' '));
        current().parts.push_back({std::string(after(line, " ")), uint32_t(current().instructions.size())});
    }

    void readKey(std::string_view line) {
        const std::string_view value = after(line, " = ");
        if (line.starts_with("source_")) current().sourceHash = value;
        if (startsWithAny(line, {"opt.", "mono."}) && value.find_first_not_of("0x{}, ") != value.npos)
            current().isMonolithic = true;
        if (line.ends_with(':') && contains(line, "Shader")) current().title = line.substr(0, line.size() - 1);
    }

    void readStatistic(std::string_view line) {
        if (line.starts_with("****")) return finish();
        const std::string name(takeUntil(line, ':'));
        if (const std::optional<int64_t> value = leadingNumber(trim(line)))
            current().statistics[name] = uint32_t(*value);
    }

    void readPart(std::string_view line) {
        if (line.starts_with("Shader disassembly is not supported")) current().hasEncodings = false;
        if (!current().hasEncodings) return readAcoInstruction(line);
        if (!consume(line, "(then repeated ") || current().instructions.empty()) return readAssembly(line);
        constexpr int64_t kMostRepeats = 256;
        for (int64_t left = std::min(leadingNumber(line).value_or(0), kMostRepeats);
             left > 0 && offset_ < kMaxCodeBytes; --left) {
            PrintedInstruction again = current().instructions.back();
            addInstruction(std::move(again.words), again.text);
        }
    }

    // "v1: %10:v[0] = v_lshlrev_b32 2, %25:v[0]", or "s_endpgm".
    void readAcoInstruction(std::string_view line) {
        if (contains(line, " = ")) line = after(line, " = ");
        if (isMnemonic(line)) addInstruction({}, line);
    }

    static bool isMnemonic(std::string_view text) {
        return contains(text.substr(0, text.find(' ')), "_") || text.starts_with("exp ");
    }

    void addInstruction(std::vector<uint32_t> words, std::string_view text) {
        const uint32_t offset = std::exchange(offset_, offset_ + uint32_t(words.size() * 4));
        current().instructions.push_back({offset, std::move(words), std::string(text)});
    }

    // "text ; WORDS" from Mesa, or "text // ADDRESS: WORDS" from llvm-objdump.
    void readAssembly(std::string_view line) {
        std::string_view encoding = contains(line, "//") ? after(after(line, "//"), ":") : after(line, ";");
        std::vector<uint32_t> words = takeEncoding(encoding);
        const std::string_view text = trim(line.substr(0, line.find_first_of(";/")));
        // ACO has words of its own for what LLVM cannot disassemble.
        if (words.empty() ||
            !(isMnemonic(text) || startsWithAny(text, {"integer addition", "(invalid instruction)"}))) {
            if (section_ == Section::None) return;
            if (!line.ends_with(':')) {
                if (startsWithAny(line, {"s_", "v_", "ds_", "buffer_", "image_", "flat_", "global_", "exp "}))
                    current().damagedLines.push_back(number_);
                return;
            }
            current().isMonolithic |= line == "wrapper:";
            labels_[std::string(line.substr(0, line.size() - 1))] = offset_;
            return;
        }
        if (section_ == Section::None) open(Section::Disassembly);
        addInstruction(std::move(words), text);
    }

    void linkBranches() {
        if (!current().hasEncodings) return;
        const size_t first = current().parts.empty() ? 0 : current().parts.back().firstInstruction;
        for (PrintedInstruction& instruction : std::span(current().instructions).subspan(first)) {
            if (!startsWithAny(instruction.text, {"s_branch", "s_cbranch"})) continue;
            std::string_view name = after(instruction.text, " ");
            consume(name, ".L");
            const auto label = labels_.find(name);
            if (label == labels_.end() || uint16_t(instruction.words[0]) != 0) continue;
            instruction.words[0] |= uint16_t((label->second - instruction.offset - 4) / 4);
        }
        labels_.clear();
    }

    // "0006 00380400 00346B80  1 x: INTERP_ZW ...", whose address counts words in decimal.
    void readBytecode(std::string_view line) {
        if (startsWithAny(line, {"-----", "===== SHADER_END"})) return finish();
        if (contains(line, " gprs ")) {
            const std::vector<std::string_view> words = split(line, ' ');
            for (size_t i = 1; i < words.size(); ++i)
                if (const std::optional<int64_t> value = leadingNumber(words[i - 1]))
                    current().statistics[std::string(words[i])] = uint32_t(*value);
        }
        const std::optional<int64_t> address = takeNumber(line);
        std::vector<uint32_t> words = takeEncoding(line);
        if (address && uint64_t(*address) < kMaxCodeBytes / 4 && !words.empty())
            current().instructions.push_back({uint32_t(*address * 4), std::move(words), std::string(line)});
    }

    std::vector<PrintedListing>& listings_;
    Section section_ = Section::None;
    std::map<std::string, uint32_t, std::less<>> labels_;
    uint32_t offset_ = 0;
    uint32_t number_ = 0;
};

// s_nop, s_code_end, and the s_waitcnt_depctr that Mesa puts between the parts of a GFX11 shader.
bool isPadding(uint32_t word) { return word >> 16 == 0xbf80 || word == 0xbf9f0000 || word == 0xbf880fff; }

// A literal that the driver relocates is printed as zero, or is added to the program counter.
bool isSame(const PrintedInstruction& printed, const Instruction& instruction, std::span<const uint32_t> words,
            bool followsProgramCounter) {
    if (printed.words.size() != words.size()) return false;
    if (instruction.flow != Flow::Next && instruction.encoding == "SOPP")
        return printed.words[0] >> 16 == words[0] >> 16;
    const size_t fixed = words.size() - (words.size() > 1 && (printed.words.back() == 0 || followsProgramCounter));
    return std::equal(words.begin(), words.begin() + ptrdiff_t(fixed), printed.words.begin());
}

bool hasShortMask(const PrintedInstruction& instruction) {
    std::string_view text = instruction.text;
    const std::string_view name = takeUntil(text, ' ');
    if (containsAny(name, {"saveexec_b32", "v_dual_"}) || (name == "s_wqm_b32" && text.starts_with("exec")))
        return true;
    const std::vector<std::string_view> operands = split(text, ',');
    const size_t mask = name.starts_with("v_cmp_")                                ? 0
                        : containsAny(name, {"_co_", "v_mad_u64", "v_div_scale"}) ? 1
                        : name.starts_with("v_cndmask")                           ? 3
                                                                                  : operands.size();
    return mask < operands.size() &&
           (operands[mask].starts_with("vcc_lo") || (operands[mask][0] == 's' && !contains(operands[mask], "[")));
}

// ACO prints blocks in another order than it lays them out in, so this compares which instructions and literals there
// are. It and LLVM agree on the first two words of a name: v_add_co_u32 is v_add_i32.
std::optional<std::vector<uint32_t>> matchWithoutEncodings(const PrintedListing& listing, const Program& program) {
    constexpr size_t kEndMarkerBytes = 20;
    const size_t bytes = 4 * program.words.size(), printedBytes = listing.statistic("Code Size").value_or(bytes);
    if (printedBytes != bytes && printedBytes != bytes + kEndMarkerBytes) return std::nullopt;
    const auto stem = [](std::string_view name) { return name.substr(0, name.find('_', name.find('_') + 1)); };
    std::map<std::string_view, int> counts;
    std::set<uint32_t> literals;
    std::vector<uint32_t> unpadded, matches;
    for (const PrintedInstruction& printed : listing.instructions) {
        std::string_view text = printed.text;
        if (text.starts_with("s_nop")) continue;
        unpadded.push_back(uint32_t(&printed - listing.instructions.data()));
        ++counts[stem(takeUntil(text, ' '))];
        for (size_t at = 0; (at = text.find("0x", at)) != text.npos; at += 2)
            literals.insert(uint32_t(leadingNumber(text.substr(at)).value_or(0)));
    }
    size_t next = 0;
    for (const Instruction& instruction : program.instructions) {
        if (isPadding(program.wordsOf(instruction)[0])) {
            matches.push_back(kNoInstruction);
            continue;
        }
        if (--counts[stem(instruction.opcode->name)] < 0) return std::nullopt;
        matches.push_back(unpadded[next++]);
        // The driver may relocate a scalar instruction's.
        const bool hasLiteral = instruction.size == 8 && isAnyOf(instruction.encoding, {"VOP1", "VOP2", "VOPC"});
        if (hasLiteral && !literals.contains(program.wordsOf(instruction)[1])) return std::nullopt;
    }
    return next == unpadded.size() ? std::optional(matches) : std::nullopt;
}

std::optional<std::vector<uint32_t>> matchVliw(const PrintedListing& listing, const Program& program) {
    std::map<uint32_t, uint32_t> byOffset;
    for (const PrintedInstruction& printed : listing.instructions) {
        const size_t at = printed.offset / 4;
        if (at + printed.words.size() > program.words.size()) return std::nullopt;
        if (!std::equal(printed.words.begin(), printed.words.end(), &program.words[at])) return std::nullopt;
        byOffset[printed.offset] = uint32_t(&printed - listing.instructions.data());
    }
    std::vector<uint32_t> matches;
    for (const Instruction& instruction : program.instructions)
        matches.push_back(byOffset.contains(instruction.offset) ? byOffset[instruction.offset] : kNoInstruction);
    return matches;
}

}  // namespace

std::vector<uint32_t> PrintedListing::words() const {
    size_t claimed = statistic("dw").value_or(0);
    for (const PrintedInstruction& instruction : instructions)
        claimed = std::max<size_t>(claimed, instruction.offset / 4);
    if (isVliw && claimed > 1024 + 16 * instructions.size())
        throw std::runtime_error("a listing leaves out most of the words that it says its code has");
    std::vector<uint32_t> all(isVliw ? statistic("dw").value_or(0) : 0);
    for (const PrintedInstruction& instruction : instructions) {
        // A fetch has four words, of which r600 prints three.
        const size_t size = isVliw && instruction.words.size() == 3 ? 4 : instruction.words.size();
        all.resize(std::max(all.size(), instruction.offset / 4 + size));
        std::ranges::copy(instruction.words, &all[instruction.offset / 4]);
    }
    return all;
}

uint32_t PrintedListing::waveSize() const { return std::ranges::any_of(instructions, hasShortMask) ? 32 : 64; }

std::optional<uint32_t> PrintedListing::statistic(const std::string& name) const {
    const auto found = statistics.find(name);
    return found == statistics.end() ? std::nullopt : std::optional(found->second);
}

DriverLog parseDriverLog(std::string_view text) {
    consume(text, kByteOrderMark);
    DriverLog log;
    for (NirShader& shader : parseNir(text)) log.nir.push_back({std::move(shader)});
    ListingReader reader(log.listings);
    auto next = log.nir.begin();
    for (uint32_t number = 0; !text.empty(); ++number) {
        const std::string_view line = trim(takeUntil(text, '\n'));
        while (next != log.nir.end() && next->shader.firstLogLine <= number) ++next;
        if (next != log.nir.end() && contains(line, "NIR before handing off")) next->isHandedOver = true;
        reader.add(line, number);
    }
    reader.finish();
    markVariantNir(log);
    return log;
}

std::optional<std::vector<uint32_t>> matchListing(const PrintedListing& listing, const Program& program) {
    if (listing.isVliw != program.isVliw() || listing.instructions.empty() || program.instructions.empty())
        return std::nullopt;
    if (listing.isVliw) return matchVliw(listing, program);
    if (!listing.hasEncodings) return matchWithoutEncodings(listing, program);
    std::vector<uint32_t> matches;
    size_t next = 0;
    for (const Instruction& instruction : program.instructions) {
        const bool followsProgramCounter = !matches.empty() && (&instruction - 1)->opcode->name == "s_getpc_b64";
        if (next < listing.instructions.size() &&
            isSame(listing.instructions[next], instruction, program.wordsOf(instruction), followsProgramCounter)) {
            matches.push_back(uint32_t(next++));
        } else if (isPadding(program.wordsOf(instruction)[0])) {
            matches.push_back(kNoInstruction);  // Alignment is not printed.
        } else {
            return std::nullopt;
        }
    }
    return matches;
}

}  // namespace gpuscope::decode
