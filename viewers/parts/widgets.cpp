#include "viewers/parts/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>
#include <QSplitter>
#include <QToolButton>

namespace gpuscope::viewers {
namespace {

constexpr int kMargin = 6;

int widthOf(const Caption::Part& part, const QFontMetrics& metrics) {
    return metrics.horizontalAdvance(part.text) + (part.isBadge ? 2 * kMargin : 1);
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
    show(std::move(parts));
}

void Caption::show(std::vector<Part> parts) {
    constexpr qsizetype kLongest = 2000;
    parts_ = std::move(parts);
    std::erase_if(parts_, [](const Part& part) { return part.text.isEmpty(); });
    for (Part& part : parts_) part.text = part.text.left(kLongest).replace('\n', ' ');
    setToolTip(plainTip(text()));
    updateGeometry();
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

void Caption::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    int x = kMargin;
    for (const Part& part : parts_) {
        const QRect box(x, 2, std::min(widthOf(part, fontMetrics()), width() - x), height() - 4);
        if (box.width() <= 0) break;
        if (part.isBadge) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(colourOf(part.tone, 40));
            painter.drawRoundedRect(box, 4, 4);
        }
        painter.setPen(colourOf(part.tone));
        painter.drawText(box, part.isBadge ? Qt::AlignCenter : Qt::AlignVCenter,
                         fontMetrics().elidedText(part.text, Qt::ElideRight, box.width()));
        x += box.width() + kMargin;
    }
}

void Caption::mousePressEvent(QMouseEvent* event) { onClick ? onClick() : event->ignore(); }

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
