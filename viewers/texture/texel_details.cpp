#include "viewers/texture/texel_details.h"

#include <QBoxLayout>
#include <QPainter>

namespace gpuscope::viewers {
namespace {

using inspect::ByteOrigin;

Tone toneOfRole(std::string_view role) {
    if (role == "micro tile") return Tone::Vector;
    if (role == "pipe") return Tone::Changed;
    if (role == "bank") return Tone::Scalar;
    if (role == "sample") return Tone::Keyword;
    return role == "byte" ? Tone::Faint : Tone::Memory;
}

QString bytesAt(const inspect::TextureMemory& memory, uint64_t offset, uint32_t count) {
    QStringList bytes;
    for (uint64_t at = offset; at < std::min<uint64_t>(offset + count, memory.bytes.size()); ++at) {
        bytes += inspect::isKnown(memory.origins[at]) ? formatted("{:02x}", int(memory.bytes[at])) : "??";
    }
    return bytes.join(' ');
}

}  // namespace

Tone toneOf(ByteOrigin origin) {
    constexpr Tone kTones[] = {Tone::Bad, Tone::Good, Tone::Good, Tone::Changed, Tone::Faint};
    return kTones[size_t(origin)];
}

std::vector<Caption::Part> originParts(const std::array<uint64_t, 5>& counts) {
    using enum ByteOrigin;
    std::vector<Caption::Part> parts;
    for (ByteOrigin origin : {Read, Executed, Derived, Unknown, Padding})
        if (const uint64_t count = counts[size_t(origin)])
            parts.insert(parts.end(), {{toQt(nameOf(origin)), toneOf(origin), true}, {sizeText(count)}});
    return parts;
}

TexelDetails::TexelDetails(const Follow& follow)
    : value_(new Caption),
      place_(new Caption),
      equation_(new Drawing([this](QPainter& painter, const QRect& box) { paintEquation(painter, box); })) {
    value_->setObjectName("Texel value");
    place_->setObjectName("Texel place");
    value_->follow = place_->follow = follow;
    value_->setFont(codeFont());
    place_->setFont(codeFont());
    equation_->setFixedHeight(42);
    equation_->setFont(smallFont());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 1, 0, 2);
    layout->setSpacing(0);
    for (QWidget* line : std::initializer_list<QWidget*>{value_, place_, equation_}) layout->addWidget(line);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void TexelDetails::clear(const QString& hint) {
    value_->show({{hint}});
    place_->show({});
    bits_.clear();
    equation_->setToolTip({});
    equation_->update();
}

void TexelDetails::showValue(const inspect::ShownPicture& picture, uint32_t layer, QPoint pixel, bool isKnown,
                             const std::optional<Link>& history) {
    std::vector<Caption::Part> parts{{"pixel"}, {formatted("{}, {}", pixel.x(), pixel.y()), Tone::Text}};
    if (isKnown) {
        const decode::Picture slice = picture.level.image.slice(layer);
        const decode::Rgba value = decode::texelValue(slice, uint32_t(pixel.x()), uint32_t(pixel.y()));
        const auto add = [&](const char* name, Tone tone, double number) {
            parts.push_back({name, tone});
            parts.push_back({formatted("{:.{}g}", number, slice.format.isInteger() ? 10 : 6), Tone::Text});
        };
        if (slice.format.hasDepth) add(" depth", Tone::Faint, value[0]);
        if (slice.format.hasStencil) add(" stencil", Tone::Faint, value[slice.format.hasDepth]);
        if (parts.size() == 2) {
            add(" R", Tone::Bad, value[0]);
            add(" G", Tone::Good, value[1]);
            add(" B", Tone::Accent, value[2]);
            add(" A", Tone::Faint, value[3]);
        }
    }
    if (history) parts.push_back({.text = " history", .link = history});
    value_->show(std::move(parts));
}

void TexelDetails::showPlace(const inspect::Placement& placement, const inspect::TextureMemory* memory, uint64_t offset,
                             const Link& byte) {
    std::vector<Caption::Part> parts{{"base +"}, {.text = formatted("{:#x}", offset), .link = byte}};
    const std::optional<decode::TexelByte> found = placement.texelAt(offset);
    QStringList equations{formatted("At {:#x}", uint64_t(placement.base) + offset)};
    if (found) {
        const decode::Explanation about = decode::explain(placement.layoutAt(offset), found->texel);
        const auto add = [&](const char* name, const QString& value, Tone tone) {
            parts.insert(parts.end(), {{name}, {value, tone}});
        };
        if (!about.bits.empty()) {
            const decode::Level& level = placement.layoutAt(offset).levels[found->texel.level];
            if (level.block.width * level.block.height > level.microTile.width * level.microTile.height)
                add("macro tile", formatted("{},{}", about.macroTile.column, about.macroTile.row), Tone::Memory);
            add("micro tile", formatted("{},{}", about.microTile.column, about.microTile.row), Tone::Vector);
        }
        if (about.pipe) add("pipe", QString::number(*about.pipe), Tone::Changed);
        if (about.bank) add("bank", QString::number(*about.bank), Tone::Scalar);
        bits_ = about.bits;
        for (const decode::AddressBit& bit : bits_)
            if (!bit.terms.empty())
                equations += formatted("bit {} ({}) = {}{} = {:d}", bit.bit, bit.role, bit.terms,
                                       bit.inverted ? "^1" : "", bit.value);
    }
    if (memory && offset < memory->bytes.size()) {
        const ByteOrigin origin = memory->origins[offset];
        parts.push_back({toQt(nameOf(origin)), toneOf(origin)});
        if (found)
            parts.push_back({'[' + bytesAt(*memory, offset, placement.format.bytesPerElement) + ']', Tone::Number});
    }
    place_->show(std::move(parts));
    equation_->setToolTip(plainTip(equations.join('\n')));
    equation_->update();
}

// A box for each bit of the offset, the highest on the left, filled where the bit is set.
void TexelDetails::paintEquation(QPainter& painter, const QRect& box) const {
    const auto termsOf = [](const decode::AddressBit& bit) {
        QStringList terms = toQt(bit.terms).split('^', Qt::SkipEmptyParts);
        if (bit.inverted) terms += "1";
        const qsizetype upper = (terms.size() + 1) / 2;
        return terms.size() < 2 ? terms.join("") : terms.mid(0, upper).join('^') + "\n^" + terms.mid(upper).join('^');
    };
    std::vector<qreal> widths;
    for (const decode::AddressBit& bit : bits_)
        widths.push_back(std::max(painter.fontMetrics().size(0, termsOf(bit)).width() + 6, 18));
    const qreal stretch = std::min((box.width() - 12) / std::accumulate(widths.begin(), widths.end(), 1.0), 1.6);
    qreal x = 6, groupStart = x;
    for (size_t i = bits_.size(); i-- > 0;) {
        const decode::AddressBit& bit = bits_[i];
        const Tone tone = toneOfRole(bit.role);
        const QRectF cell(x, 0, widths[i] * stretch - 1, 28);
        painter.fillRect(cell, colourOf(tone, bit.value ? 110 : 26));
        painter.setPen(colourOf(bit.value ? Tone::Text : tone));
        painter.drawText(cell, Qt::AlignCenter, termsOf(bit));
        x = cell.right() + 1;
        if (i > 0 && bits_[i - 1].role == bit.role) continue;
        painter.setPen(colourOf(tone));
        painter.drawText(QRectF(groupStart, 28, x - groupStart, 14), Qt::AlignCenter,
                         painter.fontMetrics().elidedText(toQt(bit.role), Qt::ElideRight, int(x - groupStart)));
        groupStart = x;
    }
}

}  // namespace gpuscope::viewers
