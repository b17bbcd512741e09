// Holds the decoders against radeonsi's own, which GALLIUM_DDEBUG or AMD_DEBUG=ib prints, on the streams of a real
// program.
#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <set>

#include "decode/dumps/dump.h"
#include "decode/packets/register_pairs.h"
#include "decode/text.h"
#include "inspect/resources/draw_resources.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

namespace text = decode::text;

// "NAME <- FIELD = 3", with more fields on the lines below; or "NAME <- 0x100" for a word that has none.
struct PrintedWord {
    std::string name;
    std::optional<uint32_t> value;  // A packet's words start their lines; a descriptor's are not printed whole.
    std::map<std::string, std::string> fields;
};

struct MesaDump {
    std::vector<PrintedWord> registerWrites;
    std::vector<std::string> packetNames;
    std::vector<std::vector<PrintedWord>> descriptors;
    std::vector<uint32_t> words;

    bool hasWork() const {
        return std::ranges::any_of(packetNames,
                                   [](auto& name) { return text::startsWithAny(name, {"DRAW_", "DISPATCH_"}); });
    }
};

std::string withoutColours(std::string_view coloured) {
    std::string plain;
    while (!coloured.empty()) {
        plain += text::takeUntil(coloured, '\x1b');
        text::takeUntil(coloured, 'm');
    }
    return plain;
}

void parse(const std::string& plain, MesaDump& dump) {
    bool inBuffer = false, setsRegisters = false;
    PrintedWord* last = nullptr;
    for (std::string_view line : text::split(plain, '\n')) {
        if (line.starts_with("-----")) {
            inBuffer = text::contains(line, " begin ");
            last = nullptr;
        }
        if (inBuffer && line.size() > 9 && line.ends_with(':') && line[8] == ' ') {
            dump.packetNames.emplace_back(line.substr(9, line.find_first_of("(:") - 9));
            setsRegisters = dump.packetNames.back().starts_with("SET_") && text::contains(line, "_REG");
        }
        if (text::contains(line, " <- ")) {
            const std::vector<std::string_view> head = text::split(line.substr(0, line.find(" <- ")), ' ');
            last = nullptr;
            if (inBuffer && setsRegisters && !text::isAnyOf(head.back(), {"INDEX", "REG_COUNT"})) {
                last = &dump.registerWrites.emplace_back();
                last->value = uint32_t(std::stoul(std::string(head[0]), nullptr, 16));
            } else if (!inBuffer && text::startsWithAny(head[0], {"SQ_BUF_", "SQ_IMG_"})) {
                if (head[0].ends_with("WORD0")) dump.descriptors.emplace_back();
                last = &dump.descriptors.back().emplace_back();
            }
            if (last) last->name = head.back();
            line = text::after(line, " <- ");
            if (last && !text::contains(line, " = ")) last->fields[""] = line;
        } else if (!text::contains(line, " = ")) {
            last = nullptr;
        }
        if (last && text::contains(line, " = "))
            last->fields[std::string(line.substr(0, line.find(" = ")))] = text::after(line, " = ");
    }
}

// Mesa prints "7", "16 (0x10)", "0x12345", "1.0f (0x3f800000)" or a name.
std::optional<uint32_t> numberIn(std::string_view printed) {
    if (text::contains(printed, "(")) printed = text::after(printed, "(");
    const auto number = text::takeNumber(printed);
    return number && (printed.empty() || printed == ")") ? std::optional(uint32_t(*number)) : std::nullopt;
}

struct Tally {
    size_t numbers = 0;
    size_t names = 0;
    std::set<std::string> differences;
};

// The names of values differ in their prefixes.
bool sameName(std::string_view ours, std::string_view mesas) {
    if (!text::consume(mesas, "GFX10_FORMAT")) text::consume(mesas, "GFX11_FORMAT");
    return !ours.empty() && (ours.ends_with(mesas) || mesas.ends_with(ours));
}

void compare(const decode::DecodedWord& ours, const PrintedWord& mesas, Tally& tally) {
    if (mesas.name.starts_with("0x")) return;
    if (ours.name != mesas.name) tally.differences.insert(mesas.name + " is " + ours.name + " here");
    for (const auto& [name, printed] : mesas.fields) {
        const auto field = std::ranges::find(ours.fields, name, &decode::DecodedField::name);
        const auto number = numberIn(printed);
        // Mesa prints these second readings of bits that it has printed already.
        if (text::isAnyOf(name, {"DATA_FORMAT_STENCIL", "NUM_FORMAT_FMASK", "WAVES_PER_SH_GFX6"})) continue;
        // Mesa 25 has other names for these fields' values than the kernel's headers, or has names where they have
        // none.
        const bool isRenamed = text::containsAny(
            name, {"BINNING_MODE", "_EXTEND", "_REGION_MODE", "_COMBINER_MODE", "_HTILE_ENCODING", "_EPSILON"});
        if (isRenamed && !number && field != ours.fields.end() && mesaMajorVersion() >= 25) continue;
        if (ours.name == "SQ_IMG_SAMP_WORD2" && name.starts_with("BORDER_COLOR")) continue;
        if (name.empty() ? number == ours.value : field != ours.fields.end() && number == field->value) {
            ++tally.numbers;
        } else if (field != ours.fields.end() && !number && sameName(field->format->valueName(field->value), printed)) {
            ++tally.names;
        } else {
            tally.differences.insert(mesas.name + "." + name + " = " + printed + ", and here " +
                                     (field == ours.fields.end() ? "absent" : field->text()));
        }
    }
}

// Mesa prints GFX10.3 with GFX10's tables, which have a few fields that GFX10.3 dropped.
decode::DecodedWord withFieldsOfGfx10(decode::DecodedWord word, const decode::Chip& chip) {
    if (chip.generation != decode::Generation::Gfx10_3) return word;
    const auto older = decode::RegisterTable::of(decode::Generation::Gfx10).decode(*word.registerOffset, word.value);
    word.fields.insert(word.fields.end(), older.fields.begin(), older.fields.end());
    return word;
}

// Mesa 26.1 crashes under GALLIUM_DDEBUG. Its other way of printing leaves out the descriptors.
bool printsDescriptors() { return mesaMajorVersion() < 26; }

std::vector<std::string> underDdebug(const std::string& script, const TempFolder& home) {
    std::vector<std::string> command = shaderRunner(script);
    std::filesystem::create_directory(home.path("ddebug_dumps"));
    if (printsDescriptors())
        command.insert(command.begin(), {"env", "GALLIUM_DDEBUG=60000 always", "HOME=" + home.path()});
    else
        command.insert(command.begin(), {"sh", "-c", R"(AMD_DEBUG=ib "$@" 2>"$0")", home.path("ddebug_dumps/all")});
    return command;
}

// One program's streams, as we recorded them and as Mesa printed them.
struct BothDecoders {
    BothDecoders(const char* chipName, const std::string& script) : recording(chipName, underDdebug(script, home)) {}

    void compareRegisters();

    const TempFolder home;
    const Recording recording;
    const decode::Chip& chip = recording.data->chip();
    const inspect::HardwareEvent all = inspect::HardwareRun(*recording.data).submissions(recording.data->submissions());
    MesaDump mesa;
    Tally tally;
};

void BothDecoders::compareRegisters() {
    for (const auto& file : std::filesystem::directory_iterator(home.path("ddebug_dumps"))) {
        const std::string printed = readFile(file);
        if (!text::contains(printed, " begin ")) continue;
        parse(withoutColours(printed), mesa);
        std::ranges::copy(decode::readDump(printed).words, std::back_inserter(mesa.words));
    }

    // The same words, decoded by both.
    std::vector<std::string> names;
    size_t next = 0;
    const inspect::HardwareEvent printed = inspect::decodeDump(chip, decode::Ring::Graphics, mesa.words);
    for (const inspect::EventPacket& entry : printed.submissions[0].packets) {
        ASSERT_EQ(describeFault(entry.packet), "");
        if (entry.packet.format) names.push_back(entry.packet.name());
        const decode::RegisterRun run = registerRun(entry.packet);
        std::vector<decode::DecodedWord> writes = entry.packet.table->decodeRun(run.offset, run.values);
        for (const decode::RegisterPair& pair : registerPairs(entry.packet))
            writes.push_back(decodeWords(entry.packet)[pair.word]);
        for (const decode::DecodedWord& word : writes) {
            ASSERT_EQ(word.value, mesa.registerWrites.at(next).value) << word.name;
            EXPECT_FALSE(word.fields.empty()) << word.name;
            compare(withFieldsOfGfx10(word, chip), mesa.registerWrites[next++], tally);
        }
    }
    EXPECT_EQ(next, mesa.registerWrites.size());
    EXPECT_EQ(names, mesa.packetNames);

    // What the driver submitted has every write that it printed. With nothing to draw, it prints a start that it drops.
    if (!mesa.hasWork()) return;
    std::set<std::pair<std::string, uint32_t>> submitted;
    for (const inspect::EventSubmission& submission : all.submissions) {
        for (const inspect::EventPacket& entry : submission.packets) {
            for (const decode::DecodedWord& word : decodeWords(entry.packet)) submitted.emplace(word.name, word.value);
        }
    }
    for (const PrintedWord& write : mesa.registerWrites) {
        EXPECT_TRUE(write.name.starts_with("0x") || submitted.contains({write.name, *write.value})) << write.name;
    }
}

class AgainstMesa : public testing::TestWithParam<const char*> {};

TEST_P(AgainstMesa, PacketsRegistersAndDescriptorsAreEqual) {
    BothDecoders both(GetParam(), sourcePath("tests/hardware/scene.shader_test"));
    both.compareRegisters();
    const MesaDump& mesa = both.mesa;
    const inspect::HardwareEvent& all = both.all;
    Tally& tally = both.tally;
    ASSERT_GT(mesa.registerWrites.size(), 250U);
    ASSERT_TRUE(mesa.hasWork());

    // Each image and sampler that the last draw's code leads to is one that Mesa says it bound.
    std::map<decode::DescriptorKind, size_t> matched;
    const auto last = std::ranges::find_if(all.draws.rbegin(), all.draws.rend(), [](const inspect::EventDraw& draw) {
        return draw.hardware.primitive == "DI_PT_TRISTRIP";
    });
    ASSERT_NE(last, all.draws.rend());
    for (const inspect::BoundDescriptor& bound : inspect::findResources(both.chip, *last, nullptr).descriptors) {
        if (bound.stage != decode::HardwareStage::Ps) continue;
        ASSERT_EQ(bound.resolution, decode::Resolution::Known);
        const std::vector<decode::DecodedWord>& words = bound.descriptor.words;
        ++matched[bound.descriptor.kind];
        if (!printsDescriptors()) continue;
        std::optional<Tally> nearest;
        for (const std::vector<PrintedWord>& candidate : mesa.descriptors) {
            if (candidate.size() != words.size()) continue;
            Tally each;
            for (size_t index = 0; index < words.size(); ++index) compare(words[index], candidate[index], each);
            if (!nearest || each.differences.size() < nearest->differences.size()) nearest = each;
        }
        ASSERT_TRUE(nearest);
        tally.differences.merge(nearest->differences);
        tally.numbers += nearest->numbers;
    }
    EXPECT_EQ(matched[decode::DescriptorKind::Image], 3U);
    EXPECT_EQ(matched[decode::DescriptorKind::Sampler], 3U);
    EXPECT_EQ(matched[decode::DescriptorKind::Buffer], 2U);

    EXPECT_THAT(tally.differences, testing::IsEmpty());
    EXPECT_GT(tally.names, 50U);
}

TEST_P(AgainstMesa, RegistersOfTessellationAndGeometryAreEqual) {
    // The first tessellated draw replaces state that Mesa's dumping thread may still be printing, and that thread then
    // crashes. Such a run says nothing about either decoder.
    std::optional<BothDecoders> both;
    for (int tries = 0; tries < 20 && (!both || both->recording.recorded.status.signal); ++tries)
        both.emplace(GetParam(), sourcePath("tests/hardware/stages.shader_test"));
    ASSERT_EQ(both->recording.recorded.status.signal, 0);
    both->compareRegisters();
    EXPECT_THAT(both->tally.differences, testing::IsEmpty());
    EXPECT_GT(both->tally.numbers, 500U);
}

// Minutes long: run it with --gtest_also_run_disabled_tests. It takes the first script of each of piglit's folders.
TEST_P(AgainstMesa, DISABLED_RegistersOfPiglitAreEqual) {
    std::map<std::filesystem::path, std::filesystem::path> scripts;
    for (const auto& file : std::filesystem::recursive_directory_iterator(kPiglit + "/tests/spec")) {
        const std::filesystem::path& path = file.path();
        if (path.extension() != ".shader_test" || !text::contains(path.string(), "/execution")) continue;
        auto& first = scripts.try_emplace(path.parent_path(), path).first->second;
        first = std::min(first, path);
    }
    size_t programs = 0, writes = 0, fields = 0;
    for (const auto& [folder, script] : scripts) {
        SCOPED_TRACE(script.string());
        BothDecoders both(GetParam(), script);
        both.compareRegisters();
        EXPECT_THAT(both.tally.differences, testing::IsEmpty());
        programs += both.mesa.hasWork() ? 1 : 0;
        writes += both.mesa.registerWrites.size();
        fields += both.tally.numbers + both.tally.names;
    }
    EXPECT_GT(programs, 50U);
    std::printf("%s: %zu programs, %zu register writes, %zu fields\n", GetParam(), programs, writes, fields);
}

INSTANTIATE_TEST_SUITE_P(Radeonsi, AgainstMesa,
                         testing::Values("pitcairn", "hawaii", "polaris10", "vega10", "navi10", "navi21", "navi31"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace gpuscope::test
