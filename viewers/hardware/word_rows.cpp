#include "viewers/hardware/word_rows.h"

#include <bit>

#include "viewers/hardware/address_links.h"

namespace gpuscope::viewers {
namespace {

using decode::ConstantWord;
using Words = std::span<const ConstantWord>;

// Less the words that all its named values start with, such as IMG_DATA_FORMAT_.
QString briefText(const decode::DecodedField& field) {
    const std::string_view name = field.format->valueName(field.value);
    size_t shared = name.size();
    for (const decode::EnumValue& other : field.format->values)
        shared = std::min(shared, size_t(std::ranges::mismatch(name, other.name).in1 - name.begin()));
    return toQt(field.text().substr(name.substr(0, shared).rfind('_') + 1));
}

Row fieldRow(const decode::DecodedField& field, uint32_t word, std::optional<uint32_t> before) {
    const decode::Field& format = *field.format;
    const bool isIdle = field.value == 0 && format.valueName(0).empty();
    Row row{{{toQt(field.name()), isIdle ? Tone::Faint : Tone::Text},
             {briefText(field), isIdle ? Tone::Faint : Tone::Number},
             {.bits = {word, format.mask()}}}};
    row.tip =
        formatted("{} = {}, in bits {} to {}", field.name(), field.text(), format.low + format.bits - 1, format.low);
    if (before && format.extract(*before) != field.value) {
        row.cells[0].tone = row.cells[1].tone = Tone::Changed;
        row.cells[1].aside = "was " + briefText({&format, format.extract(*before)});
    }
    return row;
}

QString rawText(const ConstantWord& word) { return word.value ? formatted("{:08x}", *word.value) : "????????"; }

// Four of them must fit a narrow column. The word's own row has every digit.
QString shortText(const ConstantWord& word) {
    if (!word.value || word.name.empty()) return rawText(word);
    const QString text = toQt(word.text);
    bool isNumber = false;
    const double number = text.toDouble(&isNumber);
    return isNumber && text.contains('.') ? QString::number(number, 'g', 4) : text;
}

std::optional<Link> readersOf(Words words, std::optional<size_t> shader) {
    std::vector<uint32_t> readers;
    for (const ConstantWord& word : words) readers.insert(readers.end(), word.readers.begin(), word.readers.end());
    if (readers.empty() || !shader) return std::nullopt;
    return Link{.to = Link::To::Instructions, .index = *shader, .instructions = readers};
}

// What the bits of a word of no known type would be as a float, where that is an everyday number.
QString floatGuess(const ConstantWord& word) {
    const float number = std::bit_cast<float>(word.value.value_or(0));
    const bool isUntyped = word.name.empty() || word.text.starts_with("0x");
    return isUntyped && std::abs(number) > 1e-5F && std::abs(number) < 1e7F ? formatted("as a float {:.6g}", number)
                                                                            : "";
}

Row vectorRow(Words words, Words before, std::optional<size_t> shader, const std::optional<Link>& firstByte,
              const inspect::EventReport* report) {
    std::vector<Row> children;
    QStringList values, earlier;
    bool isChanged = false;
    for (size_t i = 0; i < words.size(); ++i) {
        const ConstantWord& word = words[i];
        Row& child =
            children.emplace_back(Row{{{formatted("+{:#x}", word.offset), firstByte ? Tone::Text : Tone::Faint,
                                        firstByte ? std::optional(advanced(*firstByte, word.offset)) : std::nullopt,
                                        toQt(word.name.substr(vectorNameOf(word).size()))},
                                       {word.name.empty() ? QString() : toQt(word.text),
                                        Tone::Number,
                                        {},
                                        rawText(word) + ' ' + floatGuess(word)}}});
        child.tip = formatted("{} {}, {}", word.type, word.name, nameOf(word.use));
        if (i < before.size() && before[i].value && word.value && before[i].value != word.value) {
            isChanged = true;
            child.cells[1].tone = Tone::Changed;
            child.cells[1].aside = child.cells[1].aside.trimmed() + ", was " + rawText(before[i]);
        }
        if (const QString text = i < before.size() ? shortText(before[i]) : ""; !text.isEmpty()) earlier += text;
        if (const QString text = shortText(word); !text.isEmpty()) values += text;
    }
    const ConstantWord& first = words[0];
    const bool isNamed = !first.name.empty();
    const bool isNew = isNamed && !before.empty() && before[0].name != first.name;
    const std::optional<Link> readers = readersOf(words, shader);
    // A pointer's text ends with the resource that it points into.
    const size_t colon = first.text.find(": ");
    const std::optional<Link> target =
        report && colon != std::string::npos ? linkToResource(*report, first.text.substr(colon + 2)) : std::nullopt;
    const QString aside = isNew                          ? "new"
                          : isChanged                    ? "was " + earlier.join(isNamed ? ", " : " ")
                          : isNamed && words.size() == 1 ? floatGuess(first)
                                                         : "";
    return {{{isNamed ? toQt(vectorNameOf(first)) : formatted("+{:#x}", first.offset),
              isNamed ? Tone::Text : Tone::Faint, readers},
             {values.join(isNamed ? ", " : " "),
              isChanged || isNew ? Tone::Changed
              : isNamed          ? Tone::Text
                                 : Tone::Faint,
              target, aside}},
            Rows::of(std::move(children)),
            false,
            formatted("{} at +{:#x}{}", isNamed ? first.type : "no name", first.offset,
                      first.isImplicit ? ", added by the driver" : "")};
}

}  // namespace

Row wordRow(const decode::DecodedWord& word, std::optional<uint32_t> before) {
    const bool isChanged = before && before != word.value;
    return {{{toQt(word.name), isChanged ? Tone::Changed : Tone::Text},
             {formatted("{:08x}", word.value), isChanged ? Tone::Changed : Tone::Text, {}, toQt(word.summary())},
             {.bits = {word.value, ~0U}}},
            {word.fields.size(),
             [word, before](size_t index) { return fieldRow(word.fields[index], word.value, before); }}};
}

std::string_view vectorNameOf(const ConstantWord& word) {
    const std::string_view name = word.name;
    if (name.ends_with(" (high)")) return name.substr(0, name.rfind(' '));
    const bool isComponent =
        name.size() > 2 && name[name.size() - 2] == '.' && name.back() >= 'w' && name.back() <= 'z';
    return isComponent ? name.substr(0, name.size() - 2) : name;
}

std::vector<size_t> ConstantRows::startsOf(Words words) {
    std::vector<size_t> starts;
    for (size_t i = 0; i < words.size(); ++i)
        if (i == 0 || i - starts.back() == 4 || vectorNameOf(words[i]) != vectorNameOf(words[i - 1]))
            starts.push_back(i);
    starts.push_back(words.size());
    return starts;
}

Rows ConstantRows::of(Words words, Words before, std::optional<size_t> shader, const std::optional<Link>& firstByte,
                      const inspect::EventReport* report) {
    const auto starts = std::make_shared<std::vector<size_t>>(startsOf(words));
    return {starts->size() - 1, [=](size_t row) {
                const size_t first = (*starts)[row];
                return vectorRow(words.subspan(first, (*starts)[row + 1] - first),
                                 before.subspan(std::min(first, before.size())), shader, firstByte, report);
            }};
}

}  // namespace gpuscope::viewers
