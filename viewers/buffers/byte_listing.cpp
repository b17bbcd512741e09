#include "viewers/buffers/byte_listing.h"

#include <QFloat16>
#include <QKeyEvent>
#include <QScrollBar>
#include <cstring>

namespace gpuscope::viewers {
namespace {

constexpr size_t kLineBytes = 16;
constexpr int kLettersColumn = 53;

template <class Stored, class Printed = Stored>
QString numberAt(const std::byte* bytes) {
    Stored number{};
    std::memcpy(static_cast<void*>(&number), bytes, sizeof number);
    return formatted("{}", Printed(number));
}

template <class Stored>
QString hexAt(const std::byte* bytes) {
    return QString::number(numberAt<Stored, uint32_t>(bytes).toUInt(), 16).rightJustified(2 * sizeof(Stored), '0');
}

struct Form {
    const char* name;
    size_t bytes;
    int width;  // In columns, with the gap before it.
    QString (*print)(const std::byte*);

    // Single bytes stand in fours.
    int columnOf(size_t byte) const { return int(byte / bytes) * width + (bytes == 1 ? int(byte / 4) : 0); }
};

constexpr Form kForms[] = {
    {"hex", 1, 3, hexAt<uint8_t>},
    {"words", 4, 9, hexAt<uint32_t>},
    {"float", 4, 16, numberAt<float>},
    {"int", 4, 12, numberAt<int32_t>},
    {"uint", 4, 12, numberAt<uint32_t>},
    {"short", 2, 7, numberAt<int16_t>},
    {"ushort", 2, 7, numberAt<uint16_t>},
    {"uchar", 1, 4, numberAt<uint8_t>},
    {"half", 2, 15, numberAt<qfloat16, float>},
    {"double", 8, 25, numberAt<double>},
    {"long", 8, 21, numberAt<int64_t>},
};

bool knowsAll(const inspect::ShownBytes& shown, size_t first, size_t count) {
    for (size_t at = first; at < first + count; ++at)
        if (at >= shown.bytes.size() || !shown.knows(at)) return false;
    return true;
}

}  // namespace

QStringList ByteListing::formNames() {
    QStringList names;
    for (const Form& form : kForms) names += form.name;
    return names;
}

ByteListing::ByteListing() : Listing("Bytes", {}) {
    onPick = [this](size_t line, int column) {
        const Form& form = kForms[form_];
        size_t byte = column < 0 ? chosen_ % kLineBytes : 0;
        while (column >= 0 && byte + form.bytes < kLineBytes && form.columnOf(byte + form.bytes) <= column)
            byte += form.bytes;
        if (form_ == 0 && column >= kLettersColumn) byte = std::min(size_t(column - kLettersColumn), kLineBytes - 1);
        chosen_ = std::min(line * kLineBytes + byte, shown_->bytes.size() - 1);
        onChoose();
    };
}

void ByteListing::show(std::shared_ptr<const inspect::ShownBytes> bytes, size_t form) {
    const bool isAlike = shown_ && shown_->bytes.size() == bytes->bytes.size();
    const int top = verticalScrollBar()->value();
    shown_ = std::move(bytes);
    form_ = form;
    const size_t size = shown_->bytes.size();
    setContents({(size + kLineBytes - 1) / kLineBytes, [this](size_t line) { return lineOf(line); }, Syntax::Plain,
                 std::max(int(formatted("{:x}", shown_->start + size).size()), 4)});
    isAlike ? scrollToTop(size_t(top)) : choose(0);
}

void ByteListing::choose(size_t index) {
    chosen_ = index;
    setCurrent(index / kLineBytes);
}

ListedLine ByteListing::lineOf(size_t line) const {
    const Form& form = kForms[form_];
    const size_t first = line * kLineBytes, count = std::min(kLineBytes, shown_->bytes.size() - first);
    ListedLine listed{formatted("{:04x}", shown_->start + first)};
    const auto add = [&](int column, const QString& text, size_t at, size_t bytes) {
        bool isChanged = false;
        for (size_t i = at; i < at + bytes; ++i) isChanged |= shown_->changed(i);
        const bool isDull = !knowsAll(*shown_, at, bytes) || text.count('0') + text.count('.') == text.size();
        listed.text = listed.text.leftJustified(column) + text;
        listed.tones.push_back({column, int(text.size()),
                                isChanged ? Tone::Changed
                                : isDull  ? Tone::Faint
                                          : Tone::Text});
        if (chosen_ - at < bytes) listed.boxes.push_back({column, int(text.size()), Tone::Accent});
    };
    for (size_t byte = 0; byte + form.bytes <= count; byte += form.bytes) {
        const size_t at = first + byte;
        const QString text = knowsAll(*shown_, at, form.bytes) ? form.print(&shown_->bytes[at]) : "??";
        add(form.columnOf(byte) + form.width - 1 - int(text.size()), text, at, form.bytes);
    }
    for (size_t byte = 0; form_ == 0 && byte < count; ++byte) {
        const auto letter = char(shown_->bytes[first + byte]);
        const bool isLetter = shown_->knows(first + byte) && letter >= ' ' && letter <= '~';
        add(kLettersColumn + int(byte), QChar(isLetter ? letter : '.'), first + byte, 1);
    }
    return listed;
}

std::vector<Caption::Part> ByteListing::readings() const {
    std::vector<Caption::Part> parts;
    for (const Form& form : kForms) {
        const std::string_view name = form.name;
        if (&form != &kForms[form_] && name != "uchar" && name != "int" && name != "float") continue;
        if (name != "hex" && knowsAll(*shown_, chosen_, form.bytes))
            parts.insert(parts.end(), {{form.name}, {form.print(&shown_->bytes[chosen_]), Tone::Number}});
    }
    if (shown_->changed(chosen_))
        parts.push_back({formatted("was {:02x}", int(shown_->before[chosen_])), Tone::Changed});
    return parts;
}

void ByteListing::keyPressEvent(QKeyEvent* event) {
    if (!shown_ || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        return Listing::keyPressEvent(event);
    const size_t step = kForms[form_].bytes, next = event->key() == Qt::Key_Left ? chosen_ - step : chosen_ + step;
    if (next >= shown_->bytes.size()) return;
    choose(next);
    onChoose();
}

}  // namespace gpuscope::viewers
