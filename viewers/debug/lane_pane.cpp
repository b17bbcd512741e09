// The chosen wave's registers: each VGPR across the 64 lanes under EXEC and VCC, one of them as a square, and the
// SGPRs.
#include <QComboBox>
#include <QSplitter>
#include <bit>

#include "viewers/debug/debug_session.h"
#include "viewers/debug/value_grid.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using debug::kLanes;

constexpr int kMasks = 2;  // The rows of EXEC and VCC, which are the first special registers.
constexpr int kSide = 8;

class LanePane : public DebugPane {
public:
    explicit LanePane(Context& context) : DebugPane(context, "Lanes") {
        vectors_->onPick = [this](QPoint cell) {
            if (cell.y() >= kMasks) square_ = size_t(cell.y() - kMasks);
            cell.x() < 0 ? showState() : chooseLane(unsigned(cell.x()));
        };
        oneVector_->onPick = [this](QPoint cell) {
            if (cell.x() >= 0 && cell.y() >= 0) chooseLane(unsigned(cell.y() * kSide + cell.x()));
        };
        scalars_->onResize = [this] {
            if (hasTarget()) showScalars();
        };
        squareCaption_->setFont(smallFont());
        auto* scalarCaption = new Caption({{"SGPRs", Tone::Scalar}});
        scalarCaption->setFont(smallFont());
        specials_->setObjectName("Special registers");
        specials_->setFont(codeFont());
        setContent(makeStack(
            {makeBar({format_, specials_, nullptr}),
             makeSplit(Qt::Vertical, {{vectors_, 56},
                                      {makeSplit(Qt::Horizontal, {{makeStack({scalarCaption, scalars_}), 36},
                                                                  {makeStack({squareCaption_, oneVector_}), 64}}),
                                       44}})}));
    }

private:
    const debug::NumberFormat& format() const { return debug::numberFormats()[size_t(format_->currentIndex())]; }
    const debug::View& view() const { return *state().view; }

    void chooseLane(unsigned lane) {
        session_->run(
            [lane](Debugger& debugger, DebugAnswers&) { debugger.chooseLane(debugger.state().view->wave, lane); });
    }

    QString textOf(const std::vector<uint32_t>& file, size_t at, size_t stride) const {
        return toQt(format().textOfAll(registerBits(file, at, stride, format()), 4));
    }

    // Of the widest value, so that small numbers leave room for more lanes.
    int lettersOf(const std::vector<uint32_t>& file, size_t stride, size_t first, size_t count) const {
        qsizetype letters = 2;
        for (size_t at = first; at < first + count; ++at) letters = std::max(letters, textOf(file, at, stride).size());
        return int(letters);
    }

    GridCell vectorCell(size_t index, unsigned lane) const {
        return {textOf(view().vgprs, index * kLanes + lane, kLanes), state().hasChangedVgpr(index, lane),
                !state().isActive(lane), lane == view().lane};
    }

    GridCell maskCell(const SpecialRegister& mask, unsigned lane) const {
        const bool isSet = bitsOf(view(), mask) >> lane & 1;
        return {isSet ? "1" : "0", hasChanged(state(), mask) && (bitsOf(*state().before, mask) >> lane & 1) != isSet,
                !isSet, lane == view().lane};
    }

    QString tipOf(size_t index, unsigned lane) const {
        return formatted(
            "v{} in lane {}, {}{}\n{}", index, lane,
            lane < view().items.size() ? "work-item " + inspect::textOf(view().items[lane]) : "which has no work-item",
            state().isActive(lane) ? "" : ", inactive", valueText({}, view().vgprs[index * kLanes + lane]));
    }

    bool hasChangedInAnyLane(size_t index) const {
        for (unsigned lane = 0; lane < kLanes; ++lane)
            if (state().hasChangedVgpr(index, lane)) return true;
        return false;
    }

    void showTarget() override {
        square_ = 0;
        shownView_.reset();
    }

    void showState() override {
        const auto earlier = std::exchange(shownView_, state().view);
        // The square follows what the kernel writes, unless the chosen register is among that.
        if (earlier && earlier->time != view().time && !hasChangedInAnyLane(square_)) {
            for (size_t index = state().vgprCount(); index-- > 0;)
                if (hasChangedInAnyLane(index)) square_ = index;
        }
        setOrigin("executed", formatted("wave {} of work-group {}, on virtual {}", view().wave,
                                        inspect::textOf(view().group), target().chip.name));
        std::vector<Caption::Part> parts;
        for (const SpecialRegister& special : specialRegisters()) {
            parts.push_back({toQt(special.name)});
            parts.push_back({formatted("{:0{}x}", bitsOf(view(), special), special.bytes == 8 ? 16 : 1),
                             hasChanged(state(), special) ? Tone::Changed : Tone::Text});
        }
        specials_->show(std::move(parts));
        showVectors();
        showSquare();
        showScalars();
        if (earlier == shownView_) return;
        vectors_->setCurrent({});
        vectors_->bringIntoSight(int(view().lane),
                                 hasChangedInAnyLane(square_) ? std::optional(int(square_) + kMasks) : std::nullopt);
    }

    void showVectors() {
        const auto at = [this](QPoint cell) {
            return cell.y() < kMasks ? maskCell(specialRegisters()[size_t(cell.y())], unsigned(cell.x()))
                                     : vectorCell(size_t(cell.y() - kMasks), unsigned(cell.x()));
        };
        const auto rowHeading = [this](int row) -> GridCell {
            if (row < kMasks) return {toQt(specialRegisters()[size_t(row)].name)};
            const auto index = size_t(row - kMasks);
            return {formatted("v{}", index), hasChangedInAnyLane(index), false, index == square_};
        };
        const auto laneHeading = [this](int lane) -> GridCell {
            return {QString::number(lane), false, !state().isActive(unsigned(lane)), unsigned(lane) == view().lane};
        };
        const int perRegister = std::max(4 / format().bytes, 1);
        vectors_->setContents({int(state().vgprCount()) + kMasks, kLanes, 4, perRegister * (format().columns + 1) - 1,
                               at, rowHeading, laneHeading, [this](QPoint cell) {
                                   return cell.y() < kMasks ? QString()
                                                            : tipOf(size_t(cell.y() - kMasks), unsigned(cell.x()));
                               }});
    }

    void showSquare() {
        const auto laneOf = [](QPoint cell) { return unsigned(cell.y() * kSide + cell.x()); };
        squareCaption_->show({{formatted("v{}", square_), Tone::Vector}, {"in all 64 lanes"}});
        oneVector_->setCurrent({});
        oneVector_->setContents({.rows = kSide,
                                 .columns = kSide,
                                 .headingLetters = 2,
                                 .cellLetters = std::max(lettersOf(view().vgprs, kLanes, square_ * kLanes, kLanes), 6),
                                 .at = [=, this](QPoint cell) { return vectorCell(square_, laneOf(cell)); },
                                 .rowHeading = [](int row) { return GridCell{QString::number(row * kSide)}; },
                                 .tipAt = [=, this](QPoint cell) { return tipOf(square_, laneOf(cell)); }});
    }

    void showScalars() {
        const auto count = int(generalSgprs(target()).size());
        const int letters = lettersOf(view().sgprs, 1, 0, size_t(count));
        const auto across = int(std::bit_floor(unsigned(std::min(scalars_->columnsThatFit(4, letters), 8))));
        const auto at = [=, this](QPoint cell) -> GridCell {
            const int index = cell.y() * across + cell.x();
            return index < count
                       ? GridCell{textOf(view().sgprs, size_t(index), 1), state().hasChangedSgpr(size_t(index))}
                       : GridCell{};
        };
        const auto tipAt = [=, this](QPoint cell) {
            const int index = cell.y() * across + cell.x();
            return index < count ? formatted("s{}\n{}", index, valueText({}, view().sgprs[size_t(index)])) : QString();
        };
        scalars_->setContents({(count + across - 1) / across,
                               across,
                               4,
                               letters,
                               at,
                               [=](int row) { return GridCell{formatted("s{}", row * across)}; },
                               {},
                               tipAt});
    }

    QComboBox* format_ = makeFormatChoice("Format of the registers", [this] { showState(); });
    Caption* specials_ = new Caption;
    Caption* squareCaption_ = new Caption;
    ValueGrid* vectors_ = new ValueGrid("VGPRs");
    ValueGrid* oneVector_ = new ValueGrid("One VGPR");
    ValueGrid* scalars_ = new ValueGrid("SGPRs");
    size_t square_ = 0;  // The VGPR that it shows.
    std::shared_ptr<const debug::View> shownView_;
};

const Docked<LanePane> kDocked{{FileKind::Capture, Quarter::Hardware, 7}};

}  // namespace
}  // namespace gpuscope::viewers
