#include "viewers/parts/text.h"

#include <QLocale>

namespace gpuscope::viewers {

QString plainTip(const QString& text) {
    constexpr qsizetype kLongest = 2000;
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.left(kLongest).toHtmlEscaped() + "</p>";
}

QString plainCaption(QString text) { return text.replace('&', "&&"); }

QString sentence(std::string_view reason) {
    const QString text = toQt(reason).trimmed();
    // A path or a name keeps its letter case.
    const QString first = text.section(' ', 0, 0);
    const bool isWord = std::all_of(first.begin(), first.end(), [](QChar letter) { return letter.isLower(); });
    return isWord ? text.left(1).toUpper() + text.mid(1) : text;
}

QString counted(uint64_t count, std::string_view noun) {
    return QLocale(QLocale::English).toString(qulonglong(count)) + ' ' + toQt(noun) + (count == 1 ? "" : "s");
}

QString durationText(uint64_t nanoseconds) {
    auto amount = double(nanoseconds);
    for (const char* unit : {"ns", "µs", "ms"}) {
        if (amount < 999.5) return formatted("{:.3g} {}", amount, unit);
        amount /= 1000;
    }
    return formatted("{:.2f} s", amount);
}

QString sizeText(uint64_t bytes) {
    return bytes < 1024 ? formatted("{} B", bytes) : QLocale::c().formattedDataSize(qint64(bytes), 1);
}

}  // namespace gpuscope::viewers
