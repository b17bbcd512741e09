// The work-group's LDS and the launch's buffers as they are at the present step, and who wrote each value.
#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QScrollBar>
#include <QToolButton>
#include <bit>
#include <cstring>

#include "viewers/debug/debug_session.h"
#include "viewers/debug/value_grid.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using debug::Space;

// Changes in a buffer are marked this far around what is in sight.
constexpr uint64_t kComparedBytes = 256 << 10;

class MemoryPane : public DebugPane {
public:
    explicit MemoryPane(Context& context) : DebugPane(context, "Memory") {
        grid_->onActivate = [this](QPoint) { findWriters(); };
        grid_->onPick = [this](QPoint cell) {
            if (cell.x() >= 0) chosen_ = offsetOf(cell);
            updateButtons();
        };
        grid_->onResize = [this] {
            if (hasTarget()) showGrid();
        };
        connect(grid_->addAction("Who wrote it?"), &QAction::triggered, [this] { findWriters(); });
        connect(grid_->addAction("Watch it"), &QAction::triggered, [this] { watch(); });
        regions_->setMaximumWidth(150);
        goTo_->setPlaceholderText("Go to, such as out[gid]");
        focusOnFind(goTo_);
        setContent(makeStack({makeBar({regions_, format_, goTo_, who_, watch_}), slot_}));
    }

private:
    struct Copy {
        uint64_t offset = 0;
        std::vector<std::byte> bytes;

        std::optional<uint64_t> bitsAt(uint64_t at, size_t size) const {
            uint64_t bits = 0;
            if (at < offset || at - offset + size > bytes.size()) return std::nullopt;
            std::memcpy(&bits, &bytes[at - offset], size);
            return bits;
        }
    };

    const debug::NumberFormat& format() const { return debug::numberFormats()[size_t(format_->currentIndex())]; }
    // Null for LDS, which is the first choice.
    const Region* region() const {
        return regions_->currentIndex() > 0 ? &target().regions[size_t(regions_->currentIndex() - 1)] : nullptr;
    }
    debug::Span whole() const {
        return region() ? debug::Span{Space::Global, region()->address, region()->size}
                        : debug::Span{Space::Lds, 0, 4 * state().view->lds.size()};
    }
    uint64_t offsetOf(QPoint cell) const {
        return (uint64_t(cell.y()) * across_ + uint64_t(cell.x())) * format().bytes;
    }
    debug::Span chosenSpan() const { return {whole().space, whole().address + *chosen_, format().bytes}; }

    static Copy copyOf(const debug::View& view) {
        const auto bytes = std::as_bytes(std::span(view.lds));
        return {0, {bytes.begin(), bytes.end()}};
    }

    Copy copyOf(uint64_t offset, uint64_t size) const {
        Copy copy{offset, std::vector<std::byte>(std::min(size, whole().size - std::min(offset, whole().size)))};
        copy.bytes.resize(target().memory->read(decode::GpuAddress{whole().address + offset}, copy.bytes));
        return copy;
    }

    void showTarget() override {
        regions_->clear();
        regions_->addItem("LDS");
        for (const Region& each : target().regions) regions_->addItem(toQt(each.name));
        const auto written = std::ranges::find(target().regions, true, &Region::isWritable);
        if (state().view->lds.empty() && written != target().regions.end())
            regions_->setCurrentIndex(int(written - target().regions.begin()) + 1);
        shownView_ = state().view;
        showRegion();
    }

    void showRegion() {
        format_->setCurrentText(toQt(formatOf(region() ? region()->element : debug::Type{}).name));
        grid_->verticalScrollBar()->setValue(0);
        chosen_.reset();
        now_ = before_ = {};
        showState();
    }

    void showState() override {
        const auto earlier = std::exchange(shownView_, state().view);
        if (earlier != shownView_ && state().stop.touch.span.size) select(state().stop.touch.span);
        if (std::exchange(located_, answers().located) != answers().located && located_) select(*located_);
        if (!region()) {
            now_ = copyOf(*state().view);
            before_ = state().before->group == state().view->group ? copyOf(*state().before) : Copy{};
        } else {
            if (earlier->time != shownView_->time) before_ = std::move(now_);
            const uint64_t top = offsetOf({0, grid_->verticalScrollBar()->value()});
            now_ = copyOf(top - std::min(top, kComparedBytes / 2), kComparedBytes);
        }
        setOrigin("executed", !region() ? formatted("LDS of work-group {}, at this step", textOf(state().view->group))
                                        : formatted("{} at {:#x}, at this step{} · ", region()->resource,
                                                    region()->address, region()->isImage ? ", as it is tiled" : "") +
                                              sizeText(region()->size));
        whole().size ? slot_->showContent() : slot_->explain("The launch has no LDS.");
        showGrid();
    }

    void showGrid() {
        const debug::Span span = whole();
        const uint64_t count = span.size / format().bytes;
        const auto letters =
            int(target()
                    .nameOf(span.space, span.address + span.size - std::min<uint64_t>(span.size, format().bytes))
                    .size());
        const uint64_t across =
            std::bit_floor(uint64_t(std::min(grid_->columnsThatFit(letters, format().columns), 16)));
        const bool hasNewShape = std::exchange(across_, across) != across;
        const auto at = [this](QPoint cell) -> GridCell {
            const uint64_t offset = offsetOf(cell), size = format().bytes;
            std::optional<uint64_t> bits = now_.bitsAt(offset, size);
            if (!bits && region()) bits = copyOf(offset, size).bitsAt(offset, size);
            return bits ? GridCell{toQt(format().text(*bits)), before_.bitsAt(offset, size).value_or(*bits) != *bits}
                        : GridCell{};
        };
        const auto nameAt = [this, span](QPoint cell) {
            return toQt(target().nameOf(span.space, span.address + offsetOf(cell)));
        };
        grid_->setContents({int(std::min<uint64_t>((count + across - 1) / across, INT_MAX / 2)),
                            int(across),
                            letters,
                            format().columns,
                            at,
                            [=](int row) { return GridCell{nameAt({0, row})}; },
                            {},
                            [=](QPoint cell) {
                                return nameAt(cell) + " = " + at(cell).text +
                                       "\nDouble-click to go to the instruction that wrote it";
                            }});
        const uint64_t index = chosen_.value_or(0) / format().bytes;
        const auto cell = chosen_ ? std::optional(QPoint(int(index % across), int(index / across))) : std::nullopt;
        if (hasNewShape || cell != grid_->current()) grid_->setCurrent(cell);
        updateButtons();
    }

    void select(const debug::Span& span) {
        const Region* holder = span.space == Space::Global ? target().regionAt(span.address) : nullptr;
        if (span.space == Space::Global ? !holder : span.address >= 4 * state().view->lds.size()) return;
        if (holder != region()) {
            regions_->setCurrentIndex(holder ? int(holder - target().regions.data()) + 1 : 0);
            showRegion();
        }
        chosen_ = (span.address - whole().address) / format().bytes * format().bytes;
        showGrid();
    }

    void goTo() {
        session_->run([text = goTo_->text().toStdString()](Debugger& debugger, DebugAnswers& answers) {
            const debug::Span span = debugger.locate(text, false).span;
            if (span.space == Space::Global ? !answers.target->regionAt(span.address) : debugger.read(span).empty())
                throw std::runtime_error(fmt::format("{} is in no buffer of the launch, and not in its LDS", text));
            answers.located = std::make_shared<const debug::Span>(span);
        });
    }

    void updateButtons() {
        who_->setEnabled(chosen_.has_value());
        watch_->setEnabled(chosen_.has_value());
    }

    void findWriters() {
        if (chosen_) session_->findWriters([span = chosenSpan()](Debugger&) { return span; });
    }

    void watch() {
        if (!chosen_) return;
        Breakpoint made{{.on = debug::Trap::On::Write, .span = chosenSpan()},
                        target().nameOf(whole().space, chosenSpan().address)};
        made.type = {format().kind, format().bytes};
        session_->run([made](Debugger& debugger, DebugAnswers&) { debugger.addBreakpoint(made); });
    }

    QComboBox* regions_ = makeChoice({}, "Which memory", [this] { showRegion(); });
    QComboBox* format_ = makeFormatChoice("Format of the memory", [this] { showGrid(); });
    QLineEdit* goTo_ = makeEntry("Go to an element", [this] { goTo(); });
    QToolButton* who_ =
        makeButton("Who wrote it?", "Go to the instruction that wrote the value", [this] { findWriters(); });
    QToolButton* watch_ = makeButton("Watch", "Stop when the value is written", [this] { watch(); });
    ValueGrid* grid_ = new ValueGrid("Memory values");
    Slot* slot_ = new Slot(grid_);
    uint64_t across_ = 1;
    std::optional<uint64_t> chosen_;  // An offset in the region.
    Copy now_, before_;
    std::shared_ptr<const debug::View> shownView_;
    std::shared_ptr<const debug::Span> located_;
};

const Docked<MemoryPane> kDocked{{FileKind::Capture, Quarter::Picture, 3}};

}  // namespace
}  // namespace gpuscope::viewers
