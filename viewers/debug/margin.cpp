#include "viewers/debug/margin.h"

#include <QPainter>

namespace gpuscope::viewers {
namespace {

using inspect::Measured;

constexpr int kMarksWidth = 16, kPadding = 8;

constexpr std::pair<const char*, Tone> kColumns[] = {{"executions", Tone::Text},
                                                     {"lanes", Tone::Vector},
                                                     {"transactions (fewest)", Tone::Memory},
                                                     {"bank conflicts", Tone::Keyword}};

// "9216", "1.2M".
QString shortCount(uint64_t count) {
    const char* unit = " kMGTPE";
    auto scaled = double(count);
    for (; count >= 10'000 && scaled >= 999.5; ++unit) scaled /= 1000;
    return *unit == ' ' ? QString::number(count) : formatted("{:.3g}{}", scaled, *unit);
}

std::array<QString, 4> textsOf(const Measured& measured) {
    return {shortCount(measured.executions), toQt(measured.lanesText()), toQt(measured.transactionsText()),
            measured.ldsAccesses ? shortCount(measured.bankConflicts) : ""};
}

int widthOf(int letters) {
    return letters ? int(letters * QFontMetricsF(codeFont()).horizontalAdvance('0')) + kPadding : 0;
}

void paintMarks(QPainter& painter, QPointF middle, const LineMarks& marks) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    if (marks.breakpoint) {
        painter.setPen(colourOf(Tone::Bad));
        painter.setBrush(*marks.breakpoint ? QBrush(colourOf(Tone::Bad)) : Qt::NoBrush);
        painter.drawEllipse(middle, 4.5, 4.5);
    }
    if (marks.isPresent || marks.hasOtherWave) {
        painter.setPen(colourOf(marks.isPresent ? Tone::Changed : Tone::Faint));
        painter.setBrush(marks.isPresent ? QBrush(colourOf(Tone::Changed)) : Qt::NoBrush);
        painter.drawPolygon(QPolygonF({middle + QPointF(-1, -4), middle + QPointF(6, 0), middle + QPointF(-1, 4)}));
    }
    painter.restore();
}

}  // namespace

void Margin::fit(const Measured& measured) {
    const auto texts = textsOf(measured);
    for (size_t column = 0; column < texts.size(); ++column)
        letters_[column] = std::max(letters_[column], int(texts[column].size()));
    mostExecutions_ = std::max(mostExecutions_, measured.executions);
}

int Margin::width() const {
    int sum = kMarksWidth;
    for (const int letters : letters_) sum += widthOf(letters);
    return sum;
}

// What is wasted is washed in red: idle lanes, transactions beyond the fewest, and conflicts.
void Margin::paint(QPainter& painter, QRect cell, const LineMarks& marks, const Measured* measured) const {
    paintMarks(painter, QPointF(cell.left() + 6, cell.top() + cell.height() / 2.0), marks);
    if (!measured) return;
    const auto share = [](uint64_t part, uint64_t whole) { return whole ? double(part) / double(whole) : 0; };
    const uint64_t allLanes = measured->laneExecutions * decode::debug::kLanes;
    const double shares[] = {share(measured->executions, mostExecutions_),
                             share(allLanes - measured->activeLanes, allLanes),
                             share(measured->transactions - measured->fewestTransactions, measured->transactions),
                             share(measured->bankConflicts, measured->ldsPasses)};
    const auto texts = textsOf(*measured);
    int left = cell.left() + kMarksWidth;
    for (size_t column = 0; column < texts.size(); left += widthOf(letters_[column++])) {
        const QRect box(left, cell.top(), widthOf(letters_[column]) - 3, cell.height());
        if (texts[column].isEmpty()) continue;
        painter.fillRect(QRectF(left, box.top(), box.width() * shares[column], box.height()),
                         colourOf(column ? Tone::Bad : Tone::Accent, 56));
        painter.setPen(colourOf(kColumns[column].second));
        painter.drawText(box.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter, texts[column]);
    }
}

std::vector<Caption::Part> Margin::legend() const {
    std::vector<Caption::Part> parts;
    for (size_t column = 0; column < letters_.size(); ++column)
        if (letters_[column]) parts.push_back({QString("· ") + kColumns[column].first, kColumns[column].second});
    return parts;
}

}  // namespace gpuscope::viewers
