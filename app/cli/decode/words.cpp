// `decode packets`, `decode descriptor` and `decode constants`: words from a dump, with no capture.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/output/hardware_output.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/rings.h"
#include "decode/constants/typed_layout.h"
#include "decode/dumps/dump.h"
#include "inspect/files.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/input_file.h"
#include "inspect/resources/radeon_run.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string input;
    std::optional<std::string> gpu;
    std::optional<std::string> form;
    bool json = false;

    std::string ring = "graphics";
    bool registers = false;
    std::optional<uint32_t> draw;
    std::optional<uint64_t> submission;
    std::optional<std::string> kind;
    std::optional<std::string> layout;
    std::optional<std::string> layoutFile;
    std::optional<std::string> stream;
    std::string hint;

    decode::DumpForm dumpForm() const {
        return !form ? decode::DumpForm::Detect : form == "binary" ? decode::DumpForm::Binary : decode::DumpForm::Text;
    }
};

// Notes go to standard error, and into the JSON too.
Json reportDump(const decode::Dump& dump) {
    for (const std::string& note : dump.notes) fmt::print(stderr, "gpuscope: {}\n", note);
    return {{"form", dump.form}, {"notes", dump.notes}};
}

int decodeWithPlugin(const Arguments& arguments, const std::vector<const GpuscopeWordDecoder*>& decoders,
                     std::string_view name) {
    const decode::Dump dump = decode::readDump(inspect::readInputFile(arguments.input), arguments.dumpForm());
    reportDump(dump);
    printPluginFields(decoders, name, dump.words, arguments.hint, arguments.json);
    return kDone;
}

int printDecoded(const Arguments& arguments, const inspect::HardwareEvent& event, Json head,
                 std::optional<uint32_t> readPointer) {
    if (arguments.registers || arguments.draw) {
        const inspect::EventDraw& draw = event.draw(arguments.draw);
        if (arguments.json) {
            head.update({{"chip", event.chip.name},
                         {"draw", drawJson(event, draw)},
                         {"registers", registersJson(event, draw, false)}});
            printJson(head);
        } else {
            printDrawHeading(event, draw);
            printRegisters(event, draw, false);
        }
    } else if (arguments.json) {
        if (readPointer) head["read_pointer"] = 4 * *readPointer;
        printPacketsJson(event, std::move(head));
    } else {
        printPackets(event, readPointer);
    }
    return event.hasFault() ? kFoundSomething : kDone;
}

// For runs whose submissions belong to no event, which `show` cannot reach.
int decodeRun(const Arguments& arguments) {
    inspect::Session session(arguments.input);
    inspect::RadeonRun run(session, arguments.gpu);
    std::span<const inspect::Submission> submissions = run.data().submissions();
    if (arguments.submission >= submissions.size()) {
        throw std::runtime_error(fmt::format("there is no submission {}; run {} has {}", *arguments.submission,
                                             run.run().name, submissions.size()));
    }
    if (arguments.submission) submissions = submissions.subspan(*arguments.submission, 1);
    return printDecoded(arguments, run.hardware(submissions), {{"form", "capture"}}, std::nullopt);
}

int decodePackets(const Arguments& arguments) {
    if (arguments.stream) return decodeWithPlugin(arguments, reportedPlugins().commandStreams, *arguments.stream);
    if (inspect::isCaptureFile(arguments.input)) return decodeRun(arguments);
    if (arguments.submission) throw std::runtime_error("--submission is for a capture, and this input is a dump");
    const decode::Ring ring = ringNamed(arguments.ring);
    const decode::Chip* chip = arguments.gpu ? &decode::chipNamed(*arguments.gpu) : nullptr;
    const auto [dump, event] =
        inspect::readPackets(inspect::readInputFile(arguments.input), arguments.dumpForm(), chip, ring);
    return printDecoded(arguments, event, reportDump(dump), dump.readPointer);
}

int decodeDescriptors(const Arguments& arguments) {
    const decode::Chip& chip = decode::chipNamed(*arguments.gpu);
    decode::Dump dump = decode::readDump(inspect::readInputFile(arguments.input), arguments.dumpForm());
    std::optional<decode::DescriptorKind> kind;
    for (const auto each :
         {decode::DescriptorKind::Buffer, decode::DescriptorKind::Image, decode::DescriptorKind::Sampler}) {
        if (arguments.kind == nameOf(each)) kind = each;
    }
    const std::vector<inspect::DumpDescriptor> found = inspect::readDescriptors(dump, chip, kind);
    Json json = reportDump(dump);
    json["chip"] = chip.name;
    for (const auto& [offset, descriptor] : found) {
        if (arguments.json) {
            json["descriptors"].push_back(descriptorJson(descriptor));
            json["descriptors"].back()["offset"] = offset;
        } else {
            fmt::print("{} at offset {:#x}: {}\n", nameOf(descriptor.kind), offset, descriptor.summary);
            printWords(descriptor.words, "  ");
        }
    }
    if (arguments.json) printJson(json);
    return kDone;
}

int decodeConstants(const Arguments& arguments) {
    if (arguments.layout && arguments.layoutFile) throw std::runtime_error("give --layout or --layout-file, not both");
    if (arguments.layout && namesPlugin(*arguments.layout)) {
        return decodeWithPlugin(arguments, reportedPlugins().constantLayouts, *arguments.layout);
    }
    const auto layout = arguments.layoutFile ? inspect::readTextFile(*arguments.layoutFile) : arguments.layout;
    decode::Dump dump = decode::readDump(inspect::readInputFile(arguments.input), arguments.dumpForm());
    const std::vector<decode::ConstantWord> words =
        inspect::readConstants(dump, layout ? decode::parseLayout(*layout) : std::vector<decode::Member>{});
    if (!layout)
        dump.notes.emplace_back(
            "to name the words, give --layout declarations or a plugin's name, such as catalyst-cb1");
    Json json = reportDump(dump);
    if (!arguments.json) {
        printConstantWords(words, "");
        return kDone;
    }
    for (const decode::ConstantWord& word : words) json["words"].push_back(constantWordJson(word));
    printJson(json);
    return kDone;
}

Command declareReader(const Command& decode, const std::string& name, const std::string& help,
                      const std::shared_ptr<Arguments>& arguments, int (*run)(const Arguments&)) {
    const Command command = decode.subcommand(name, help);
    command.option("INPUT", arguments->input, "Raw binary, or hex as pasted from a log; - is standard input")
        .required();
    command.option("--form", arguments->form, "Read it as this, where the guess is wrong").oneOf({"binary", "text"});
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments, run] { return run(*arguments); });
    return command;
}

}  // namespace

void declareDecodeWords(const Command& decode) {
    const auto arguments = std::make_shared<Arguments>();
    const Command packets =
        declareReader(decode, "packets", "Decode a command buffer, a ring dump of the kernel or umr, or a whole run",
                      arguments, decodePackets);
    packets.option("--gpu", arguments->gpu, "The chip; by default, the one that the packets fit best")
        .valueName("CHIP");
    packets.option("--ring", arguments->ring, "The ring that it is for (graphics)").oneOf(ringNames());
    packets.flag("--registers", arguments->registers, "Print the register state at the last draw or dispatch instead");
    packets.option("--draw", arguments->draw, "Print the register state at this one").valueName("N");
    packets.option("--submission", arguments->submission, "Of a capture: only this one").valueName("N");
    packets.option("--stream", arguments->stream, "Decode with this plugin, for another vendor's commands")
        .valueName("NAME");
    packets.option("--hint", arguments->hint, "Text for that plugin");

    const Command descriptor = declareReader(decode, "descriptor", "Decode buffer, image and sampler descriptors",
                                             arguments, decodeDescriptors);
    descriptor.option("--gpu", arguments->gpu, "The chip").valueName("CHIP").required();
    descriptor.option("--kind", arguments->kind, "What they are, where their words do not say")
        .oneOf({"buffer", "image", "sampler"});

    const Command constants =
        declareReader(decode, "constants", "Decode a constant buffer", arguments, decodeConstants);
    constants.option("--gpu", arguments->gpu, "Ignored: constants are alike on all chips").valueName("CHIP");
    constants.option("--layout", arguments->layout,
                     "Declarations, 'std140; mat4 mvp; vec3 light[2]', or a plugin's name");
    constants.option("--hint", arguments->hint, "Text for that plugin, such as a kernel's metadata");
    constants.option("--layout-file", arguments->layoutFile, "A file of such declarations").valueName("FILE");
}

}  // namespace gpuscope::cli
