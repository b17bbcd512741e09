// GL errors, debug messages, OpenCL error codes and build logs, each with a link to its call.
#include <QToolButton>

#include "inspect/draws/observations.h"
#include "inspect/explore/explorer.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

struct Messages {
    std::vector<CallMessage> all;
    std::vector<uint32_t> errors;
};

Row rowOf(const CallMessage& message, bool isOpen) {
    const char* kind = replay::kMessageKindNames[size_t(message.kind)];
    Link link{Link::To::Call, message.call};
    if (message.event) link.event = uint64_t(*message.event);
    const QStringList lines = toQt(message.text).split('\n', Qt::SkipEmptyParts);
    return {{{QString::number(message.call), Tone::Text, link, toQt(message.function)},
             {toQt(message.code.empty() ? kind : message.code),
              message.isError ? Tone::Bad : Tone::Changed,
              {},
              message.event ? formatted("event {}", uint64_t(*message.event)) : ""}},
            {size_t(lines.size()), [lines](size_t line) { return Row{{{lines[qsizetype(line)]}}}; }},
            isOpen && lines.size() <= 10,
            toQt(message.text).left(2000)};
}

class MessagePane : public Pane {
public:
    explicit MessagePane(Context& context) : Pane(context, "Messages") {
        slot_->setObjectName("Message list");
        setContent(makeStack({makeBar({errorsOnly_, nullptr}), slot_}));
    }

    // A capture whose every call failed has no events, and needs this pane most.
    void showNothing(const QString&) override {
        if (!isAsked_)
            explain("Finding the messages takes a replay of the capture.", "List them", [this] { present(); });
    }

private:
    void present() override {
        if (!std::exchange(isAsked_, true)) collect();
    }

    void collect() {
        explain("Replaying the capture…");
        auto work = [this](Explorer& explorer) -> Background::Delivery {
            auto found = std::make_shared<Messages>(Messages{collectMessages(explorer.session())});
            for (uint32_t i = 0; i < found->all.size(); ++i)
                if (found->all[i].isError) found->errors.push_back(i);
            return [this, found] {
                messages_ = found;
                setOrigin("replayed",
                          counted(found->errors.size(), "error") + " among " + counted(found->all.size(), "message"));
                found->all.empty() ? explain("There are no errors, debug messages or build logs.") : list();
            };
        };
        thread_.ask(this, work, offerRetry([this] { collect(); }));
    }

    void list() {
        const bool isFiltered = errorsOnly_->isChecked();
        const size_t count = isFiltered ? messages_->errors.size() : messages_->all.size();
        rows_->setRows({count, [messages = messages_, isFiltered, count](size_t index) {
                            return rowOf(messages->all[isFiltered ? messages->errors[index] : index], count <= 200);
                        }});
        count ? slot_->showContent() : slot_->explain("None of the messages is an error.");
        showContent();
    }

    CaptureThread& thread_ = context_.addThread("Collecting messages");
    QToolButton* errorsOnly_ = makeToggle("Errors only", "Leave out warnings and markers", false, [this] { list(); });
    RowTree* rows_ = new RowTree("Call messages", {{"Call", 220}, {"What"}}, context_.follow);
    Slot* slot_ = new Slot(rows_);
    std::shared_ptr<const Messages> messages_;
    bool isAsked_ = false;
};

const Docked<MessagePane> kDocked{{FileKind::Capture, Quarter::Usage, 3}};

}  // namespace
}  // namespace gpuscope::viewers
