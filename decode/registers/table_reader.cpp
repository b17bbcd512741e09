#include "decode/registers/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using text::takeUntil;

// By Generation.
constexpr std::string_view kSectionNames[] = {"r600", "r700", "evergreen", "cayman",  "gfx6", "gfx7",
                                              "gfx8", "gfx9", "gfx10",     "gfx10.3", "gfx11"};

constexpr Field kWholeWord[] = {{.name = "VALUE"}};
constexpr Field kPm4Header[] = {{"PREDICATE", 0, 1}, {"COMPUTE", 1, 1}, {"OPCODE", 8, 8}, {"LENGTH", 16, 14}};

[[noreturn]] void fail(std::string_view what, std::string_view token) {
    throw std::logic_error(fmt::format("register tables: {} '{}'", what, token));
}

uint32_t number(std::string_view text, int base) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{} || end != text.data() + text.size()) fail("bad number", text);
    return value;
}

std::string indexed(std::string_view pattern, uint32_t index) {
    std::string name(pattern);
    if (const size_t mark = name.find('#'); mark != std::string::npos) name.replace(mark, 1, std::to_string(index));
    return name;
}

bool sectionHolds(std::string_view heading, Generation generation) {
    const auto place = [](std::string_view name) {
        const auto found = std::ranges::find(kSectionNames, name);
        if (found == std::end(kSectionNames)) fail("unknown generation", name);
        return Generation(found - kSectionNames);
    };
    heading = heading.substr(1, heading.size() - 2);
    const std::string_view first = takeUntil(heading, ' ');
    return place(first) <= generation && generation <= place(heading.empty() ? first : heading);
}

// The tokens of each statement that holds for the generation. An indented line continues the one above.
std::vector<std::vector<std::string_view>> statements(std::string_view text, Generation generation) {
    std::vector<std::vector<std::string_view>> found;
    bool holds = false;
    while (!text.empty()) {
        std::string_view line = takeUntil(text, '\n');
        if (line.starts_with('[')) {
            holds = sectionHolds(line, generation);
        } else if (holds && !line.empty() && !line.starts_with('#')) {
            if (!line.starts_with(' ')) found.emplace_back();
            while (!line.empty()) {
                if (const std::string_view token = takeUntil(line, ' '); !token.empty()) found.back().push_back(token);
            }
        }
    }
    return found;
}

}  // namespace

void TableReader::read(std::string_view text) {
    const auto all = statements(text, table_.generation_);
    for (const Tokens tokens : all) {
        if (tokens[0] == "enum") readEnum(tokens.subspan(1));
    }
    for (const Tokens tokens : all) {
        const std::string_view keyword = tokens[0];
        const Tokens rest = tokens.subspan(1);
        if (keyword == "reg") {
            readRegister(rest);
            continue;
        }
        if (keyword == "enum") continue;
        if (keyword == "clear") {
            readClearState(rest);
            continue;
        }
        if (keyword == "dma") {
            readDma(rest);
            continue;
        }
        // The generated table has only the statements above, and only it refers ahead.
        for (const auto& [word, lender] : std::exchange(borrowers_, {})) word->fields = wordNamed(lender).fields;
        if (keyword == "fields") {
            readFieldsOfRegisters(rest);
        } else if (keyword == "word") {
            readWord(rest);
        } else if (keyword == "pm4") {
            readPm4(rest);
        } else {
            fail("unknown statement", keyword);
        }
    }
}

void TableReader::readEnum(Tokens tokens) {
    std::vector<EnumValue>& values = table_.enums_.emplace_back();
    uint32_t next = 0;
    for (std::string_view token : tokens.subspan(1)) {
        if (token.find('=') != std::string_view::npos) next = number(takeUntil(token, '='), 10);
        values.push_back({next++, token});
    }
    enums_[tokens[0]] = values;
}

Field TableReader::readField(std::string_view token) const {
    std::string_view place = takeUntil(token, '=');
    Field field{.name = takeUntil(place, ':')};
    if (!place.empty()) {
        const uint32_t low = number(takeUntil(place, '-'), 10), high = place.empty() ? low : number(place, 10);
        if (high < low || high > 31) fail("bad bits in", field.name);
        field.low = uint8_t(low);
        field.bits = uint8_t(high - low + 1);
    }
    if (token == "float") {
        field.type = FieldType::Float;
    } else if (token == "address") {
        field.type = FieldType::Address;
    } else if (!token.empty()) {
        const auto found = enums_.find(token);
        if (found == enums_.end()) fail("unknown enum", token);
        field.values = found->second;
    }
    return field;
}

const WordFormat& TableReader::wordNamed(std::string_view name) const {
    const WordFormat* found = table_.word(name);
    if (!found) fail("unknown word", name);
    return *found;
}

void TableReader::assignFields(WordFormat& word, Tokens tokens) {
    if (tokens.empty()) {
        word.fields = kWholeWord;
    } else if (!tokens[0].starts_with('@')) {
        std::vector<Field>& fields = table_.fields_.emplace_back();
        for (const std::string_view token : tokens) fields.push_back(readField(token));
        word.fields = fields;
    } else if (const WordFormat* lender = table_.word(tokens[0].substr(1))) {
        word.fields = lender->fields;
    } else {
        borrowers_[&word] = tokens[0].substr(1);
    }
}

void TableReader::readRegister(Tokens tokens) {
    std::string_view place = tokens[0];
    const uint32_t first = number(takeUntil(place, '*'), 16);
    const uint32_t count = place.empty() ? 1 : number(takeUntil(place, '+'), 10);
    const uint32_t stride = place.empty() ? 4 : number(place, 16);
    for (uint32_t index = 0; index < count; ++index) {
        Register& added = table_.registers_.emplace_back();
        added.name = indexed(tokens[1], index);
        added.offset = first + index * stride;
        if (index == 0) {
            assignFields(added, tokens.subspan(2));
        } else {
            added.fields = table_.at(first)->fields;
        }
        table_.registerAtWord_.at(added.offset / 4) = &added;
        table_.registerNamed_[added.name] = &added;
    }
}

void TableReader::readFieldsOfRegisters(Tokens tokens) {
    WordFormat shared;
    assignFields(shared, tokens.subspan(1));
    if (!borrowers_.empty()) fail("unknown word", tokens[1]);
    for (std::string_view names = tokens[0]; !names.empty();) {
        const std::string_view pattern = takeUntil(names, ',');
        for (uint32_t index = 0; index == 0 || pattern.find('#') != std::string_view::npos; ++index) {
            const auto found = table_.registerNamed_.find(indexed(pattern, index));
            if (found == table_.registerNamed_.end()) {
                if (index == 0) fail("unknown register", pattern);
                break;
            }
            found->second->fields = shared.fields;
        }
    }
}

void TableReader::readWord(Tokens tokens) {
    WordFormat& added = table_.words_.emplace_back();
    added.name = tokens[0];
    assignFields(added, tokens.subspan(1));
    table_.wordNamed_[added.name] = &added;
}

void TableReader::readClearState(Tokens tokens) {
    uint32_t offset = number(tokens[0], 16);
    for (const std::string_view value : tokens.subspan(1)) {
        table_.clearState_.push_back({offset, number(value, 16)});
        offset += 4;
    }
}

void TableReader::readPacketWords(PacketFormat& packet, Tokens tokens) {
    std::optional<size_t> firstOptional;
    while (!tokens.empty()) {
        Tokens word(tokens.begin(), std::ranges::find(tokens, "|"));
        tokens = tokens.subspan(std::min(word.size() + 1, tokens.size()));
        if (word[0].starts_with("...")) {
            packet.hasData = true;
            packet.dataBeyondCount = word[0].ends_with("+1") ? 1 : 0;
            continue;
        }
        if (word[0] == "?") {
            firstOptional = packet.words.size();
            word = word.subspan(1);
        }
        PacketWordFormat& added = packet.words.emplace_back();
        if (word[0].starts_with('>') || word[0].starts_with('@')) {
            static_cast<WordFormat&>(added) = wordNamed(word[0].substr(1));
            if (word[0].starts_with('>')) added.target = table_.named(added.name);
            packet.loadsRegisters |= added.target != nullptr;
        } else {
            assignFields(added, word);
            added.name = word.size() == 1 ? std::string(added.fields[0].name) : "";
        }
    }
    packet.runsBuffer = std::ranges::any_of(packet.words, [](const WordFormat& word) { return word.field("IB_SIZE"); });
    packet.words[0].name = "HEADER";
    packet.requiredWords = uint32_t(firstOptional.value_or(packet.words.size()));
}

void TableReader::readPm4(Tokens tokens) {
    PacketFormat& packet = table_.packets_.emplace_back();
    packet.opcode = number(tokens[0], 16);
    packet.name = tokens[1];
    packet.words.emplace_back().fields = kPm4Header;
    tokens = tokens.subspan(2);
    if (std::string_view range = tokens[0]; range[0] == 'b' || (range[0] >= '0' && range[0] <= '9')) {
        packet.firstRegister = number(takeUntil(range, '-'), 16);
        packet.endRegister = number(range, 16);
        packet.setsRegisters = packet.name.starts_with("SET_") && packet.name.find("_PAIRS") == std::string_view::npos;
        tokens = tokens.subspan(1);
    }
    readPacketWords(packet, tokens);
    table_.pm4Packets_.at(packet.opcode) = &packet;
}

void TableReader::readDma(Tokens tokens) {
    PacketFormat& packet = table_.packets_.emplace_back();
    std::string_view selector = tokens[0];
    packet.opcode = number(takeUntil(selector, '/'), 16);
    packet.opcodeMask = number(selector, 16);
    packet.name = tokens[1];
    readPacketWords(packet, tokens.subspan(2));
    table_.dmaPackets_.push_back(&packet);
}

}  // namespace gpuscope::decode
