// Text for Qt. What a program or a capture says is always shown as it is, and never read as markup.
#pragma once

#include <fmt/core.h>

#include <QString>
#include <cstdint>
#include <string_view>

namespace gpuscope::viewers {

inline QString toQt(std::string_view text) { return QString::fromUtf8(text.data(), qsizetype(text.size())); }

template <class... Values>
QString formatted(fmt::format_string<Values...> format, Values&&... values) {
    return toQt(fmt::format(format, std::forward<Values>(values)...));
}

// Qt guesses whether a tooltip is markup, so each is made markup that says the plain text.
QString plainTip(const QString& text);
// For a button, tab or menu item, where & would mark a shortcut.
QString plainCaption(QString text);

// An error's lower-case words as a sentence.
QString sentence(std::string_view reason);
// "1 event", "12,000 events".
QString counted(uint64_t count, std::string_view noun);
// "850 ns", "12.4 µs", "1.25 s".
QString durationText(uint64_t nanoseconds);
// "144 B", "1.3 MiB".
QString sizeText(uint64_t bytes);

}  // namespace gpuscope::viewers
