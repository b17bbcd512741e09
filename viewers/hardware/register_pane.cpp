// The hardware's registers at a draw, each with the packet that set it.
#include <QLineEdit>
#include <QToolButton>

#include "viewers/hardware/address_links.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using inspect::ShownRegister;

class RegisterPane : public Pane {
public:
    explicit RegisterPane(Context& context) : Pane(context, "Registers") {
        connect(filter_, &QLineEdit::textEdited, [this] { present(); });
        focusOnFind(filter_);
        setContent(makeStack({makeBar({filter_, changedOnly_}), tree_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Register || !refresh()) return false;
        filter_->clear();
        changedOnly_->setChecked(false);
        present();
        for (size_t i = 0; i < shown_.size(); ++i)
            if (shown_[i].word.registerOffset == link.index) tree_->reveal({i});
        return true;
    }

private:
    void present() override {
        tree_->replaceRows({});
        if (!report_->draw) return explainNoHardware(report_->whyNoDraw);
        shown_ = report_->hardware->draws[*report_->draw].registers();
        std::erase_if(shown_, [&](const ShownRegister& each) {
            QString names = toQt(each.word.name);
            for (const decode::DecodedField& field : each.word.fields) names += ' ' + toQt(field.name());
            return (changedOnly_->isChecked() && !each.changed()) ||
                   !names.contains(filter_->text().trimmed(), Qt::CaseInsensitive);
        });
        tree_->replaceRows({shown_.size(), [this](size_t index) { return rowOf(shown_[index]); }});
        setHardwareOrigin(counted(shown_.size(), "register") + ", as packets set them");
        tree_->fitColumn(3, 110);
        showContent();
    }

    Row rowOf(const ShownRegister& each) const {
        Row row = wordRow(each.word, each.before);
        row.tip = formatted("Register {:#x}", each.word.registerOffset.value_or(0));
        row.cells[1].link = linkToTarget(*report_, each.word);
        row.cells.push_back({formatted("{}.{}", each.setBy.submission, each.setBy.packet), Tone::Text,
                             Link{Link::To::Packet, each.setBy.submission, each.setBy.packet}});
        return row;
    }

    QLineEdit* filter_ = makeEntry("Filter by register or field", {});
    QToolButton* changedOnly_ =
        makeToggle("Changed", "Only what changed since the draw before", false, [this] { present(); });
    RowTree* tree_ = new RowTree("Register tree", {{"Register", 240}, {"Value"}, {"Bits 31 to 0", 72}, {"Set by", 60}},
                                 context_.follow);
    std::vector<ShownRegister> shown_;
};

const Docked<RegisterPane> kDocked{{FileKind::Capture, Quarter::Hardware, 3},
                                   {FileKind::Packets, Quarter::Hardware, 1}};

}  // namespace
}  // namespace gpuscope::viewers
