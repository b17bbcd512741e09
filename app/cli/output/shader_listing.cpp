// A shader's machine code, source and NIR as text.
#include <fmt/format.h>

#include <algorithm>

#include "app/cli/output/shader_output.h"
#include "app/cli/table.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace decode;
using inspect::Shader;
using inspect::ShaderUsage;
using Remarks = std::map<uint32_t, std::string>;

void remark(Remarks& remarks, uint32_t index, std::string_view text) {
    std::string& all = remarks[index];
    all.append(all.empty() ? "" : "; ").append(text);
}

std::string describe(const DescriptorUse& use) {
    constexpr const char* kRoles[] = {"buffer", "image", "sampler"};
    const char* role = kRoles[size_t(use.role)];
    if (use.resolution == Resolution::Dynamic) return fmt::format("{} dynamic", role);
    if (use.address) return fmt::format("{} at {:#x}", role, uint64_t(*use.address));
    if (use.userSgpr) return fmt::format("{} in user SGPR {}", role, *use.userSgpr);
    return fmt::format("{} {}", role, use.resolution == Resolution::Known ? "built by the shader" : "not recorded");
}

Remarks remarksOnCode(const Shader& shader, const ShaderUsage& usage) {
    Remarks remarks;
    for (const DescriptorUse& use : shader.resources.descriptors) remark(remarks, use.instruction, describe(use));
    for (const PointerOrigin& origin : usage.pointers)
        remark(remarks, origin.instruction, "through " + describe(origin, shader.arguments));
    for (const inspect::StageUsage& stage : usage.stages) {
        for (const IsaLink& link : stage.links) {
            const std::string text =
                fmt::format("NIR ~{}{}", link.nirLines[0] + 1, link.nirLines.size() > 1 ? "+" : "");
            for (uint32_t index : link.instructions) remark(remarks, index, text);
        }
    }
    return remarks;
}

void appendHex(std::string& out, uint32_t value, int digits) {
    char text[8];
    for (int i = digits; i-- > 0; value >>= 4) text[i] = "0123456789abcdef"[value & 15];
    out.append(text, size_t(digits));
}

void padTo(std::string& out, size_t size) { out.append(size > out.size() ? size - out.size() : 1, ' '); }

class ListingPrinter {
public:
    ListingPrinter(const Shader& shader, const ShaderUsage* usage, bool describesOpcodes)
        : shader_(shader),
          program_(shader.program),
          usage_(usage),
          describesOpcodes_(describesOpcodes),
          offsetDigits_(program_.words.size() > 0x400000 ? 8
                        : program_.words.size() > 0x4000 ? 6
                                                         : 4) {
        if (usage) remarks_ = remarksOnCode(shader, *usage);
        for (const inspect::SourceFile& file : shader.sources) {
            sourceLines_.emplace_back();
            for (std::string_view rest = file.text; !rest.empty();)
                sourceLines_.back().push_back(text::takeUntil(rest, '\n'));
        }
    }

    void print() {
        if (usage_ && !program_.instructions.empty())
            out_ = fmt::format("{:{}} {}\n", "", offsetDigits_, program_.isVliw() ? "GPRs" : "VGPR SGPR");
        for (uint32_t index = 0; index < program_.instructions.size(); ++index) {
            addHeadings(index);
            addInstruction(index);
            if (out_.size() > 1 << 16) flush();
        }
        flush();
    }

private:
    void flush() {
        std::fwrite(out_.data(), 1, out_.size(), stdout);
        out_.clear();
    }

    void addHeadings(uint32_t index) {
        for (const PrintedPart& part : shader_.parts)
            if (part.firstInstruction == index && shader_.parts.size() > 1) out_ += fmt::format("; {}\n", part.name);
        if (program_.instructions[index].labelled) {
            out_ += labelOf(program_.instructions[index]) + ':';
            const uint32_t block = usage_ ? usage_->flow.blockOf(index) : kNoBlock;
            const uint32_t loop = usage_ ? usage_->flow.blocks[block].loop : kNoLoop;
            if (loop != kNoLoop && usage_->flow.loops[loop].header == block)
                out_ += fmt::format("  ; loop of {} bytes, at depth {}", usage_->flow.loops[loop].bytes,
                                    usage_->flow.loops[loop].depth);
            out_ += '\n';
        }
        const SourceRow* row = shader_.sourceOf(index);
        if (!row || (lastRow_ && lastRow_->file == row->file && lastRow_->line == row->line)) return;
        lastRow_ = row;
        const std::vector<std::string_view>& lines = sourceLines_[row->file];
        out_ += fmt::format("; {}:{}  {}\n", shader_.sources[row->file].name, row->line,
                            row->line <= lines.size() ? text::trim(lines[row->line - 1]) : "");
    }

    void addInstruction(uint32_t index) {
        const Instruction& instruction = program_.instructions[index];
        appendHex(out_, instruction.offset, offsetDigits_);
        if (usage_) out_ += fmt::format(" {:4}", usage_->live.vector.counts[index]);
        if (usage_ && !program_.isVliw()) out_ += fmt::format(" {:4}", usage_->live.scalar.counts[index]);
        out_ += "  ";
        const size_t start = out_.size();
        if (instruction.slot) {
            const bool opensBundle = !program_.instructions[index - 1].bundledWithNext;
            out_ += fmt::format("{:>4} {}: ", opensBundle ? std::to_string(++bundles_) : "", instruction.slot);
        } else if (program_.isVliw() && !instruction.encoding.starts_with("CF")) {
            out_.append(8, ' ');
        }
        out_ += instruction.text;
        padTo(out_, start + 58);
        out_ += ';';
        for (uint32_t word : program_.wordsOf(instruction)) appendHex(out_ += ' ', word, 8);
        const auto found = remarks_.find(index);
        if (describesOpcodes_ || found != remarks_.end()) padTo(out_, start + 79);
        if (describesOpcodes_)
            out_ += fmt::format("{}: {}{}", instruction.encoding, describe(*instruction.opcode),
                                found == remarks_.end() ? "" : "; ");
        if (found != remarks_.end()) out_ += found->second;
        out_ += '\n';
    }

    const Shader& shader_;
    const Program& program_;
    const ShaderUsage* usage_;
    bool describesOpcodes_;
    int offsetDigits_;
    Remarks remarks_;
    std::vector<std::vector<std::string_view>> sourceLines_;
    const SourceRow* lastRow_ = nullptr;
    uint32_t bundles_ = 0;
    std::string out_;
};

std::string countText(uint32_t count) { return count ? std::to_string(count) : ""; }

}  // namespace

void printShaderTitle(const Shader& shader) {
    std::string title = shader.name;
    if (!shader.hardwareStage.empty())
        title += fmt::format(" ({} at {:#x})", shader.hardwareStage, uint64_t(*shader.address));
    if (!shader.origin.empty()) title += " of " + shader.origin;
    title += fmt::format(", on {}{}", shader.chip.name, shader.program.waveSize == 32 ? ", wave32" : "");
    fmt::print("== {}{}{}\n", title, shader.compiler.empty() ? "" : ", by ", shader.compiler);
    for (const std::string& note : shader.notes) fmt::print("note: {}\n", note);
}

void printListing(const Shader& shader, const ShaderUsage* usage, bool describesOpcodes) {
    ListingPrinter(shader, usage, describesOpcodes).print();
}

void printSources(const Shader& shader, const ShaderUsage& usage) {
    if (shader.sources.empty()) fmt::print("It has no source.\n");
    for (uint32_t file = 0; file < shader.sources.size(); ++file) {
        const inspect::SourceFile& source = shader.sources[file];
        fmt::print("-- {}, {}{}\n", source.name, source.language,
                   source.text.empty() ? ", whose text is not at hand" : "");
        std::map<uint32_t, std::pair<std::string_view, const inspect::LineCost*>> lines;
        uint32_t number = 0;
        for (std::string_view rest = source.text; !rest.empty();) lines[++number].first = text::takeUntil(rest, '\n');
        for (const inspect::LineCost& line : usage.lines)
            if (line.file == file) lines[line.line].second = &line;
        Table table({">Instr", ">VALU", ">Convert", ">Loads", ">Stores", "First", ">Line", ""});
        for (const auto& [line, entry] : lines) {
            const auto& [text, costs] = entry;
            const Cost cost = costs ? costs->cost : Cost{};
            table.add({countText(cost.instructions), countText(cost.count(InstructionClass::VectorAlu)),
                       countText(cost.conversions), countText(cost.laneAccesses(MemoryOperation::Load)),
                       countText(cost.laneAccesses(MemoryOperation::Store)),
                       costs ? offsetsText(shader, std::span(costs->instructions).first(1)) : "", std::to_string(line),
                       std::string(text.substr(0, text.find_last_not_of('\r') + 1))});
        }
        table.print();
    }
}

void printNir(const NirShader& nir, const Remarks& remarks) {
    for (uint32_t index = 0; index < nir.lines.size(); ++index) {
        std::string line = fmt::format("{:5} ", index + 1);
        for (char c : nir.lines[index].text) c == '\t' ? line += "  " : line += c;
        if (const auto found = remarks.find(index); found != remarks.end()) line += "  <-- " + found->second;
        fmt::print("{}\n", line);
    }
}

void printIndirectAccesses(std::span<const IndirectAccess> accesses) {
    Table table({"Indexed at run time", "Type", "Index", "Became", ">Accesses", ">First line"});
    for (const IndirectAccess& access : accesses) {
        table.add({access.variable.empty() ? "(unnamed)" : access.variable, access.type, access.index,
                   std::string(nameOf(access.lowering)), std::to_string(access.lines.size()),
                   std::to_string(access.lines[0] + 1)});
    }
    table.print();
}

void printStages(const Shader& shader, const ShaderUsage& usage) {
    if (!shader.llvmIr.empty()) fmt::print("-- LLVM IR, as this compiler uses no NIR\n{}\n", shader.llvmIr);
    if (shader.llvmIr.empty() && shader.stages.empty()) fmt::print("The driver printed no NIR for this code.\n");
    for (size_t i = 0; i < shader.stages.size(); ++i) {
        const inspect::ShaderStage& stage = shader.stages[i];
        if (!stage.nirIsCertain)
            fmt::print("note: Other NIR that the driver printed fits this code as well; this is the latest.\n");
        Remarks indexed, linked;
        for (const IndirectAccess& access : usage.stages[i].indirectAccesses)
            for (uint32_t line : access.lines) remark(stage.handedOver ? indexed : linked, line, "indexed at run time");
        for (const IsaLink& link : usage.stages[i].links)
            for (uint32_t line : link.nirLines) remark(linked, line, "ISA ~" + offsetsText(shader, link.instructions));
        if (stage.handedOver) {
            fmt::print("-- {} NIR, as handed to the driver\n", stage.name);
            printNir(*stage.handedOver, indexed);
        }
        fmt::print("-- {} NIR, as compiled (~ marks an inferred link)\n", stage.name);
        printNir(*stage.compiled, linked);
        printIndirectAccesses(usage.stages[i].indirectAccesses);
    }
}

std::string offsetsText(const Shader& shader, std::span<const uint32_t> instructions) {
    constexpr size_t kMostListed = 4;
    std::string text;
    for (uint32_t index : instructions.first(std::min(instructions.size(), kMostListed)))
        text += fmt::format("{}{:04x}", text.empty() ? "" : ", ", shader.program.instructions[index].offset);
    return instructions.size() > kMostListed ? fmt::format("{} and {} more", text, instructions.size() - kMostListed)
                                             : text;
}

void printView(const Shader& shader, const ShaderUsage& usage, std::string_view view, bool describesOpcodes) {
    if (view == "source") printSources(shader, usage);
    if (view == "nir") printStages(shader, usage);
    if (view == "isa") printListing(shader, &usage, describesOpcodes);
    if (view == "usage") printUsage(shader, usage);
    if (view == "ranges") printRanges(shader, usage);
}

}  // namespace gpuscope::cli
