#include "viewers/parts/pane.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QShortcut>
#include <QStackedLayout>
#include <QTimer>

#include "inspect/explore/event_report.h"
#include "inspect/files.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::viewers {

Slot::Slot(QWidget* content)
    : pages_(new QStackedLayout(this)), reason_(new QLabel), remedy_(new QPushButton), patience_(new QTimer(this)) {
    connect(patience_, &QTimer::timeout, [this] { explain("Loading…"); });
    reason_->setTextFormat(Qt::PlainText);
    reason_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    reason_->setAlignment(Qt::AlignCenter);
    reason_->setWordWrap(true);
    reason_->setForegroundRole(QPalette::PlaceholderText);
    remedy_->hide();
    // A copy, as the act may replace itself.
    connect(remedy_, &QPushButton::clicked, [this] { std::function(act_).operator()(); });

    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    page->setAutoFillBackground(true);
    page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(20, 8, 20, 8);
    layout->addStretch();
    layout->addWidget(reason_);
    layout->addWidget(remedy_, 0, Qt::AlignCenter);
    layout->addStretch();
    pages_->addWidget(page);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    if (content) setContent(content);
    explain("Loading…");
}

void Slot::setContent(QWidget* content) { pages_->addWidget(content); }

void Slot::showContent() {
    patience_->stop();
    pages_->setCurrentIndex(1);
}

void Slot::awaitContent() {
    if (!patience_->isActive()) patience_->start(std::chrono::milliseconds(300));
}

void Slot::explain(const QString& reason, const QString& remedy, std::function<void()> act) {
    constexpr qsizetype kLongest = 4000;
    patience_->stop();
    reason_->setText(reason.left(kLongest));
    // A compiler's messages point at columns.
    const bool isLog = reason.contains('\n');
    reason_->setFont(isLog ? codeFont() : font());
    reason_->setAlignment(isLog ? Qt::AlignLeft | Qt::AlignTop : Qt::AlignCenter);
    remedy_->setText(plainCaption(remedy));
    remedy_->setVisible(bool(act));
    act_ = std::move(act);
    pages_->setCurrentIndex(0);
}

Background::Failure Slot::offerRetry(std::function<void()> again) {
    return
        [this, again = std::move(again)](const std::string& reason) { explain(sentence(reason), "Try again", again); };
}

QString Slot::explanation() const { return pages_->currentIndex() == 0 ? reason_->text() : QString(); }

Pane::Pane(Context& context, const QString& title) : context_(context), origin_(new Caption) {
    origin_->follow = context.follow;
    setObjectName(title);
    origin_->setFont(smallFont());
    origin_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

bool Pane::refresh() {
    if (next_) {
        // The views still point into the old report until they are given the new one.
        const Report old = std::exchange(report_, std::exchange(next_, {}));
        present();
    }
    return bool(report_);
}

void Pane::setSeen(bool isSeen) {
    isSeen_ = isSeen;
    if (isSeen) refresh();
}

void Pane::showNothing(const QString& reason) {
    next_.reset();
    origin_->show({});
    explain(reason, "Try again", context_.retry);
}

void Pane::focusOnFind(QWidget* entry) {
    new QShortcut(
        QKeySequence::Find, this, [entry] { entry->setFocus(Qt::ShortcutFocusReason); },
        Qt::WidgetWithChildrenShortcut);
}

void Pane::setOrigin(const QString& badge, const QString& text, Tone tone) {
    origin_->show({{badge, tone, true}, {text}});
}

void Pane::setHardwareOrigin(const QString& what) { setOrigin("read", what + " · " + toQt(report_->driver)); }

void Pane::explainNoHardware(const std::string& reason) {
    origin_->show({});
    if (report_->event && report_->hardware && !report_->hardware->submissions.empty()) {
        const Link packets{Link::To::Packet, report_->hardware->submissions[0].submission.number};
        return explain(sentence(reason), "Show its packets", [this, packets] { context_.follow(packets); });
    }
    if (report_->event && !report_->hardware && !report_->selection.run.empty())
        return explain(sentence(reason), "Show its submissions", [this] { context_.follow({Link::To::Packet}); });
    if (!report_->event || !report_->selection.run.empty()) return explain(sentence(reason));
    offerRun(*this, sentence(reason) + ". A replay on a virtual chip adds one, and needs no GPU.");
}

void Pane::offerRun(Slot& slot, const QString& reason) {
    slot.explain(reason, formatted("Replay on {}", decode::kUsualChip),
                 [this] { context_.addRun(decode::kUsualChip); });
}

void Pane::exportFile(const QString& suggested, const QString& kinds, std::function<void(const std::string&)> write) {
    const QString path = askForNewFile(this, "Export", suggested, kinds);
    if (path.isEmpty()) return;
    auto work = [this, write = std::move(write), path]() -> Background::Delivery {
        write(path.toStdString());
        return [this, path] { setOrigin("saved", path); };
    };
    context_.tools.request(&exports_.emplace_back(), work,
                           [this](const std::string& reason) { showError(this, reason); });
}

void Pane::exportBytes(const QString& suggested, const QString& kinds, std::span<const std::byte> bytes,
                       std::shared_ptr<const void> keeper) {
    exportFile(suggested, kinds, [bytes, keeper = std::move(keeper)](const std::string& path) {
        inspect::NewFile file(path);
        file.write(bytes);
        file.finish();
    });
}

void Pane::explainNoState() {
    origin_->show({});
    if (!report_->event) return explain(sentence(report_->whyNoState));
    explain("The replay on this machine's driver failed: " + toQt(report_->whyNoState), "Try again", context_.retry);
}

}  // namespace gpuscope::viewers
