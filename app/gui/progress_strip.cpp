#include "app/gui/progress_strip.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QToolButton>

namespace gpuscope::app {

using namespace viewers;

ProgressStrip::ProgressStrip(Context& context) : context_(context), bar_(new QProgressBar) {
    bar_->setTextVisible(false);
    activity_->setFont(smallFont());
    activity_->setFixedWidth(116);
    QToolButton* cancel = makeButton("Cancel", "Cancel the work in progress", [this] {
        for (Background* thread : context_.threads()) thread->cancel();
    });
    cancel->setFont(smallFont());
    cancel->setFixedHeight(18);
    content_ = makeBar({activity_, bar_, cancel});
    content_->layout()->setContentsMargins({});
    content_->setParent(this);
    content_->resize(240, 18);
    content_->hide();
    setFixedSize(content_->size());
}

bool ProgressStrip::isIdle() const { return std::ranges::all_of(context_.threads(), &Background::isIdle); }

int ProgressStrip::tick() {
    const std::vector<Background*> threads = context_.threads();
    const auto busy = std::ranges::find(threads, false, &Background::isIdle);
    busyTicks_ = busy == threads.end() ? 0 : busyTicks_ + 1;
    content_->setVisible(busyTicks_ > 1);
    if (busy == threads.end()) return 0;
    const double share = (*busy)->progress();
    activity_->show({{(*busy)->activity()}});
    bar_->setRange(0, share < 0 ? 0 : 1000);
    bar_->setValue(int(share * 1000));
    return busyTicks_;
}

}  // namespace gpuscope::app
