#include "viewers/parts/widgets.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>

namespace gpuscope::viewers {
namespace {

constexpr int kMargin = 6, kSwatch = 13;

int widthOf(const Caption::Part& part, const QFontMetrics& metrics) {
    return metrics.horizontalAdvance(part.text) + (part.isBadge ? 2 * kMargin : 1) + (part.swatch ? kSwatch : 0);
}

template <class Control>
Control* named(Control* control, const QString& name) {
    control->setObjectName(name);
    control->setAccessibleName(name);
    control->setToolTip(plainTip(name));
    return control;
}

}  // namespace

Caption::Caption(std::vector<Part> parts) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setMouseTracking(true);
    show(std::move(parts));
}

void Caption::show(std::vector<Part> parts) {
    constexpr qsizetype kLongest = 2000;
    parts_ = std::move(parts);
    std::erase_if(parts_, [](const Part& part) { return part.text.isEmpty(); });
    for (Part& part : parts_) part.text = part.text.left(kLongest).replace('\n', ' ');
    setToolTip(plainTip(text()));
    // One that expands has the same size hint for any text, and a new layout reaches up to the whole window.
    if (sizePolicy().horizontalPolicy() != QSizePolicy::Expanding) updateGeometry();
    update();
}

QString Caption::text() const {
    QStringList texts;
    for (const Part& part : parts_) texts += part.text;
    return texts.join(' ');
}

QSize Caption::sizeHint() const {
    if (sizePolicy().horizontalPolicy() == QSizePolicy::Expanding) return minimumSizeHint();
    int width = kMargin;
    for (const Part& part : parts_) width += widthOf(part, fontMetrics()) + kMargin;
    return {width, minimumSizeHint().height()};
}

QSize Caption::minimumSizeHint() const { return {0, fontMetrics().height() + 6}; }

std::vector<QRect> Caption::boxes() const {
    std::vector<QRect> all;
    int x = kMargin;
    for (const Part& part : parts_) {
        if (x >= width()) break;
        x +=
            all.emplace_back(x, 2, std::min(widthOf(part, fontMetrics()), width() - x), height() - 4).width() + kMargin;
    }
    return all;
}

QRect Caption::boxOf(const QString& text) const {
    const std::vector<QRect> all = boxes();
    for (size_t i = 0; i < all.size(); ++i)
        if (parts_[i].text.startsWith(text)) return all[i];
    return {};
}

std::optional<Link> Caption::linkAt(QPoint point) const {
    const std::vector<QRect> all = boxes();
    for (size_t i = 0; follow && i < all.size(); ++i)
        if (all[i].contains(point)) return parts_[i].link;
    return std::nullopt;
}

void Caption::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const std::vector<QRect> all = boxes();
    for (size_t i = 0; i < all.size(); ++i) {
        const Part& part = parts_[i];
        QRect box = all[i];
        if (part.swatch) {
            painter.setPen(colourOf(Tone::Line));
            painter.setBrush(*part.swatch);
            painter.drawRect(box.left(), box.center().y() - 4, 9, 9);
            box.setLeft(box.left() + kSwatch);
        }
        if (part.isBadge) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(colourOf(part.tone, 40));
            painter.drawRoundedRect(box, 4, 4);
        }
        painter.setPen(colourOf(part.link && !part.isBadge ? Tone::Accent : part.tone));
        painter.drawText(box, part.isBadge ? Qt::AlignCenter : Qt::AlignVCenter,
                         fontMetrics().elidedText(part.text, Qt::ElideRight, box.width()));
    }
}

void Caption::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return event->ignore();
    if (const std::optional<Link> link = linkAt(event->pos())) return follow(*link);
    onClick ? onClick() : event->ignore();
}

// A dock is dragged by its caption, and must get the moves too.
void Caption::mouseMoveEvent(QMouseEvent* event) {
    setCursor(onClick || linkAt(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    event->ignore();
}

void Caption::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Copy", [copied = text()] { QGuiApplication::clipboard()->setText(copied); });
    menu->popup(event->globalPos());
}

void Drawing::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paint_(painter, rect());
}

QToolButton* makeButton(const QString& caption, const QString& name, std::function<void()> act) {
    auto* button = named(new QToolButton, name);
    button->setText(caption);
    if (act) QObject::connect(button, &QToolButton::clicked, std::move(act));
    return button;
}

QToolButton* makeToggle(const QString& caption, const QString& name, bool on, std::function<void()> act) {
    QToolButton* button = makeButton(caption, name, std::move(act));
    button->setCheckable(true);
    button->setChecked(on);
    return button;
}

QComboBox* makeChoice(const QStringList& choices, const QString& name, std::function<void()> act) {
    auto* choice = named(new QComboBox, name);
    choice->addItems(choices);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->setMaxVisibleItems(24);
    QObject::connect(choice, &QComboBox::activated, std::move(act));
    return choice;
}

QLineEdit* makeEntry(const QString& name, std::function<void()> act) {
    auto* entry = named(new QLineEdit, name);
    entry->setPlaceholderText(name);
    if (act) QObject::connect(entry, &QLineEdit::returnPressed, std::move(act));
    return entry;
}

QWidget* makeBar(std::initializer_list<QWidget*> controls) {
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(4, 2, 4, 3);
    layout->setSpacing(3);
    for (QWidget* control : controls) control ? layout->addWidget(control) : layout->addStretch();
    // A full bar must not keep its dock from being made narrower.
    bar->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return bar;
}

QWidget* makeStack(std::initializer_list<QWidget*> widgets) {
    auto* stack = new QWidget;
    auto* layout = new QVBoxLayout(stack);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* widget : widgets) layout->addWidget(widget);
    return stack;
}

QTabWidget* makeTabs(const QString& name, std::initializer_list<std::pair<QWidget*, const char*>> pages) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName(name);
    tabs->setDocumentMode(true);
    for (const auto& [page, title] : pages) tabs->addTab(page, title);
    return tabs;
}

QSplitter* makeSplit(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> shares) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(1);
    splitter->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    QList<int> sizes;
    for (const auto& [widget, share] : shares) {
        splitter->addWidget(widget);
        sizes += 1000 * share;  // Too large for any screen, so that only their proportions count.
    }
    splitter->setSizes(sizes);
    return splitter;
}

}  // namespace gpuscope::viewers
