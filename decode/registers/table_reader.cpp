#include "decode/registers/table_reader.h"

#include <algorithm>
#include <optional>

#include "decode/registers/table_text.h"

namespace gpuscope::decode {
namespace {

using namespace table_text;
using text::takeUntil;

constexpr Field kWholeWord[] = {{.name = "VALUE"}};
constexpr Field kPm4Header[] = {{"PREDICATE", 0, 1}, {"COMPUTE", 1, 1}, {"OPCODE", 8, 8}, {"LENGTH", 16, 14}};

std::string indexed(std::string_view pattern, uint32_t index) {
    std::string name(pattern);
    if (const size_t mark = name.find('#'); mark != std::string::npos) name.replace(mark, 1, std::to_string(index));
    return name;
}

const Field* fieldOf(const PacketFormat& packet, std::string_view name) {
    for (const WordFormat& word : packet.words) {
        if (const Field* field = word.field(name)) return field;
    }
    return nullptr;
}

// "SRC_SEL=MEM,TC_L2" or "EVENT_TYPE!=56".
AccessRule::Condition readCondition(const PacketFormat& packet, std::string_view token) {
    std::string_view name = takeUntil(token, '=');
    const bool isNegated = name.ends_with('!');
    name.remove_suffix(isNegated ? 1 : 0);
    const Field* field = fieldOf(packet, name);
    if (!field) fail("unknown field", name);
    AccessRule::Condition condition{.field = name, .isNegated = isNegated};
    for (const std::string_view value : text::split(token, ',')) {
        const auto named = std::ranges::find(field->values, value, &EnumValue::name);
        condition.values.push_back(named == field->values.end() ? number(value, 10) : named->value);
    }
    return condition;
}

// "8", "COUNT", "4*data" or "4+4*COUNT_SEL".
AccessRule::Size readSize(const PacketFormat& packet, std::string_view token) {
    AccessRule::Size size;
    for (std::string_view term : text::split(token, '+')) {
        if (text::isDigit(term[0]) && !text::contains(term, "*")) {
            size.bytes = number(term, 10);
            continue;
        }
        size.bytesEach = text::contains(term, "*") ? number(takeUntil(term, '*'), 10) : 1;
        if (term == "data") continue;
        if (!fieldOf(packet, term)) fail("unknown field", term);
        size.countField = term;
    }
    return size;
}

// reads|writes ADDRESS SIZE [align N] [if CONDITION...]
AccessRule readAccess(const PacketFormat& packet, Tokens clause) {
    if (clause.size() < 3) fail("no address and size in", packet.name);
    AccessRule rule{.address = clause[1], .writes = clause[0] == "writes", .size = readSize(packet, clause[2])};
    const std::string stem(rule.address);
    if (!fieldOf(packet, stem + "_LO") && !fieldOf(packet, stem + "_256B")) fail("unknown address", stem);
    clause = clause.subspan(3);
    if (clause.size() >= 2 && clause[0] == "align") {
        rule.alignment = number(clause[1], 10);
        clause = clause.subspan(2);
    }
    if (clause.empty()) return rule;
    if (clause[0] != "if") fail("unexpected", clause[0]);
    for (const std::string_view token : clause.subspan(1)) rule.conditions.push_back(readCondition(packet, token));
    return rule;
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

void TableReader::readPacket(PacketFormat& packet, Tokens tokens) {
    auto clause = std::ranges::find_if(tokens, startsClause);
    readPacketWords(packet, {tokens.begin(), clause});
    packet.work = workOf(tokens);
    while (clause != tokens.end()) {
        const auto next = std::find_if(clause + 1, tokens.end(), startsClause);
        if (isAccess(*clause)) packet.accesses.push_back(readAccess(packet, {clause, next}));
        clause = next;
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
    packet.runsBuffer = fieldOf(packet, "IB_SIZE") != nullptr;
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
    readPacket(packet, tokens);
    table_.pm4Packets_.at(packet.opcode) = &packet;
}

void TableReader::readDma(Tokens tokens) {
    PacketFormat& packet = table_.packets_.emplace_back();
    std::string_view selector = tokens[0];
    packet.opcode = number(takeUntil(selector, '/'), 16);
    packet.opcodeMask = number(selector, 16);
    packet.name = tokens[1];
    readPacket(packet, tokens.subspan(2));
    table_.dmaPackets_.push_back(&packet);
}

}  // namespace gpuscope::decode
