// What is shown beside another event, run, capture or shader file: what differs, their shaders, and their pictures.
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QTabWidget>
#include <QToolButton>

#include "inspect/explore/comparison.h"
#include "inspect/explore/outline.h"
#include "viewers/hardware/address_links.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"
#include "viewers/shaders/shader_comparison.h"
#include "viewers/texture/picture_comparison.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

// To what a difference names, on the first side.
class SubjectLinks {
public:
    explicit SubjectLinks(const EventReport& report) : report_(report) {
        if (report.draw)
            for (const ShownRegister& each : report.hardware->draws[*report.draw].registers())
                registers_.emplace(each.word.name, each.word.registerOffset.value_or(0));
    }

    std::optional<Link> of(const Difference& difference) const {
        const std::string& subject = difference.subject;
        const size_t colon = subject.find(": ");
        const std::string head = subject.substr(0, colon);
        if (!difference.before) return std::nullopt;
        if (difference.section == DiffSection::Registers)
            if (const auto found = registers_.find(subject.substr(0, subject.find('.'))); found != registers_.end())
                return Link{Link::To::Register, found->second};
        if (difference.section == DiffSection::Constants && colon != subject.npos)
            return linkToConstant(report_, subject.substr(colon + 2));
        if (difference.section == DiffSection::State)
            if (const auto link = linkToResource(report_, difference.before->substr(0, difference.before->find(' '))))
                return link;
        if (difference.section == DiffSection::State)
            return linkToConstant(report_, subject.substr(0, subject.find('[')));
        const std::vector<BoundDescriptor>& all = report_.resources.descriptors;
        for (size_t index = 0; difference.section == DiffSection::Descriptors && index < all.size(); ++index) {
            const std::string kind(nameOf(all[index].descriptor.kind));
            const bool isNamed =
                all[index].objects.size() == 1 && head.ends_with(kind + ' ' + all[index].objects[0].name);
            if (all[index].stage ? isNamed
                                 : head == kind || head == fmt::format("{} {}", kind, all[index].descriptor.slot))
                return Link{Link::To::Descriptor, index};
        }
        return std::nullopt;
    }

private:
    const EventReport& report_;
    std::map<std::string, uint32_t> registers_;
};

std::vector<Row> sectionRows(const std::vector<Difference>& differences, const SubjectLinks* links) {
    std::map<DiffSection, std::vector<Row>> sections;
    for (const Difference& each : differences)
        sections[each.section].push_back({{{toQt(each.subject), Tone::Text, links ? links->of(each) : std::nullopt},
                                           {toQt(each.before.value_or("")), Tone::Bad},
                                           {toQt(each.after.value_or("")), Tone::Good}}});
    std::vector<Row> rows;
    for (auto& [section, inside] : sections)
        rows.push_back({{{sentence(nameOf(section)), Tone::Keyword, {}, counted(inside.size(), "difference")}},
                        Rows::of(inside),
                        true});
    return rows;
}

Rows differenceRows(const CaptureDifferences& found, const EventReport& report, bool isOneEvent) {
    std::vector<Row> rows;
    for (const std::string& note : found.notes) rows.push_back({{{sentence(note), Tone::Faint}}});
    if (found.stoppedEarly)
        rows.push_back(
            {{{"Only the first " + counted(found.eventsCompared, "event") + " were compared.", Tone::Changed}}});
    const size_t remarks = rows.size();
    const SubjectLinks links(report);
    for (const EventDifferences& pair : found.events) {
        std::vector<Row> sections = sectionRows(pair.differences, isOneEvent ? &links : nullptr);
        const auto cellOf = [](const std::optional<Event>& event, bool isLink) {
            if (!event) return Cell{};
            return Cell{formatted("event {}", uint64_t(event->id)), Tone::Text,
                        isLink ? std::optional(Link{Link::To::Event, uint64_t(event->id)}) : std::nullopt,
                        toQt(event->function)};
        };
        const QString title = pair.before.has_value() == pair.after.has_value()
                                  ? counted(pair.differences.size(), "difference")
                              : pair.before ? "only in A"
                                            : "only in B";
        if (isOneEvent)
            rows.insert(rows.end(), sections.begin(), sections.end());
        else
            rows.push_back({{{title, Tone::Keyword}, cellOf(pair.before, true), cellOf(pair.after, false)},
                            Rows::of(std::move(sections)),
                            found.events.size() == 1});
    }
    if (remarks && rows.size() == remarks) rows.push_back({{{"What was compared is the same.", Tone::Good}}});
    return Rows::of(std::move(rows));
}

class ComparePane : public Pane {
public:
    explicit ComparePane(Context& context) : Pane(context, "Compare") {
        event_->setMaximumWidth(120);
        event_->setPlaceholderText("the same event");
        run_->setEditable(true);
        run_->setInsertPolicy(QComboBox::NoInsert);
        run_->setMinimumContentsLength(12);
        run_->lineEdit()->setPlaceholderText("the same run");
        connect(run_->lineEdit(), &QLineEdit::returnPressed, [this] { compare(); });
        file_->setPlaceholderText("the same file; or another capture, shader, object or listing");
        slot_->setObjectName("Comparison");
        tabs_ = makeTabs("Comparisons",
                         {{differenceSlot_, "Differences"},
                          {shaders_, "Shaders"},
                          {makeStack({makeBar({texture_, inMemoryOrder_, nullptr}), pictures_}), "Pictures"}});
        connect(tabs_, &QTabWidget::currentChanged, [this] { comparePictures(); });
        slot_->setContent(tabs_);
        QToolButton* browse = makeButton("…", "Choose another file", [this] {
            const QString path =
                QFileDialog::getOpenFileName(this, "Compare with", {}, "Captures (*.gscope);;All files (*)");
            if (!path.isEmpty()) file_->setText(path), present();
        });
        setContent(makeStack({makeBar({scope_, new Caption({{"with"}}), event_, run_, file_, browse}), slot_}));
    }

    void runsChanged() override {
        thread_.startAfresh();
        listRuns();
    }

private:
    static constexpr int kDifferencesTab = 0, kPicturesTab = 2;

    struct Shown {
        Report report;
        OtherSide side;
        std::array<QString, 2> titles;
    };

    bool isCapture() const { return context_.kind == FileKind::Capture; }
    std::string otherPath() const { return file_->text().trimmed().toStdString(); }

    void present() override {
        showContent();
        scope_->setVisible(isCapture());
        event_->setVisible(isCapture() && scope_->currentIndex() == 0);
        const QString texture = texture_->currentData().toString();
        texture_->clear();
        texture_->addItem("What the event writes");
        for (const EventTexture& each : report_->textures)
            if (each.binding) texture_->addItem(toQt(each.name), toQt(each.name));
        texture_->setCurrentIndex(std::max(texture_->findData(texture), 0));
        listRuns();
        compare();
    }

    void compare() {
        OtherSide side{.path = otherPath(),
                       .run = run_->currentText().trimmed().toStdString(),
                       .allEvents = scope_->currentIndex() == 1,
                       .texture = texture_->currentData().toString().toStdString(),
                       .inMemoryOrder = inMemoryOrder_->isChecked()};
        bool isNumber = event_->isHidden() || event_->text().trimmed().isEmpty();
        if (!isNumber) side.event = EventId{event_->text().trimmed().toULongLong(&isNumber)};
        context_.replays.background().drop(this);
        thread_.background().drop(this);
        shown_.reset();
        origin()->show({});
        if (!isNumber) return slot_->explain("An event is named by its number.");
        if (side.path.empty() && !side.event && side.run.empty()) return offerChoices();
        slot_->explain("Comparing…");
        auto work = [this, report = report_, side](Explorer* explorer) -> Delivery {
            Comparison found = comparisons_.compare(explorer, context_.path, *report, side);
            const std::array titles{toQt(found.titles[0]), toQt(found.titles[1])};
            const auto shaders =
                std::make_shared<ShaderPairs>(std::move(found.shaders[0]), std::move(found.shaders[1]));
            return [=, this, rows = differenceRows(found.differences, *report, !side.allEvents && report->event)] {
                show(titles, rows);
                shaders_->show(shaders, titles);
                pictures_->explain("Replaying the draws…");
                shown_ = {report, side, titles};
                comparePictures();
            };
        };
        Background::Failure failed = slot_->offerRetry([this] { compare(); });
        isCapture() ? thread_.ask(
                          this, [work](Explorer& explorer) { return work(&explorer); }, std::move(failed))
                    : context_.askOfAnyFile(this, work, std::move(failed));
    }

    // Only once their tab is in sight.
    void comparePictures() {
        if (!shown_ || tabs_->currentIndex() != kPicturesTab) return;
        auto work = [this, shown = *std::exchange(shown_, {})](Explorer& explorer) -> Delivery {
            const auto [first, second] =
                pictureComparisons_.pictures(&explorer, context_.path, *shown.report, shown.side);
            return [this, shown, pair = std::make_shared<PicturePair>(first, second)] {
                pictures_->show(pair, shown.titles);
            };
        };
        context_.replays.ask(this, work, pictures_->offerRetry([this] { compare(); }));
    }

    void offerChoices() {
        if (!isCapture()) return slot_->explain("Name another chip or file above, and press Return.");
        const QString hint = "Name another event, run or capture above, and press Return.";
        if (!report_->earlier || event_->isHidden()) return slot_->explain(hint);
        const QString earlier = QString::number(uint64_t(report_->earlier->event));
        slot_->explain(hint, formatted("Compare with the {} before", report_->event->kind), [this, earlier] {
            event_->setText(earlier);
            compare();
        });
    }

    void listRuns() {
        auto work = [this, isOwnCapture = isCapture() && otherPath().empty(),
                     path = otherPath().empty() ? context_.path : otherPath()]() -> Delivery {
            std::vector<std::string> names;
            if (isOwnCapture || namesCapture(path))
                for (const ListedRun& run : inspect::listRuns(Session(path))) names.push_back(run.name);
            else
                for (const decode::Chip& chip : decode::virtualChips()) names.emplace_back(chip.name);
            return [this, names] {
                const QString typed = run_->currentText();
                run_->clear();
                for (const std::string& name : names) run_->addItem(toQt(name));
                run_->setCurrentIndex(-1);
                run_->setEditText(typed);
            };
        };
        context_.tools.request(run_, work, [](const std::string&) {});
    }

    void show(const std::array<QString, 2>& titles, const Rows& rows) {
        origin()->show({{"A", Tone::Bad, true},
                        {titles[0], Tone::Text},
                        {"B", Tone::Good, true},
                        {titles[1], Tone::Text},
                        {isCapture() ? "· registers, descriptors and code are read from the runs; state and pictures "
                                       "are replayed on this machine's driver"
                                     : ""}});
        differences_->replaceRows(rows);
        rows.count ? differenceSlot_->showContent()
                   : differenceSlot_->explain("Their calls, state, registers, descriptors and constants are the same.");
        for (int tab : {kDifferencesTab, kPicturesTab}) tabs_->setTabVisible(tab, isCapture());
        slot_->showContent();
    }

    CaptureThread& thread_ = context_.addThread("Comparing", Needs::OnlyState);
    Comparisons comparisons_;         // That thread's alone.
    Comparisons pictureComparisons_;  // The pictures' thread's alone.
    std::optional<Shown> shown_;      // Until its pictures have been asked for.
    QComboBox* scope_ = makeChoice({"This event", "All events"}, "What to compare", [this] { present(); });
    QLineEdit* event_ = makeEntry("Other event", [this] { compare(); });
    QComboBox* run_ = makeChoice({}, "Other run", [this] { compare(); });
    QLineEdit* file_ = makeEntry("Other file", [this] { present(); });
    QComboBox* texture_ = makeChoice({}, "Picture to compare", [this] { compare(); });
    QToolButton* inMemoryOrder_ =
        makeToggle("Memory order", "Compare how the two lie in memory", false, [this] { compare(); });
    RowTree* differences_ = new RowTree("Differences", {{"What", 380}, {"A"}, {"B"}}, context_.follow);
    Slot* differenceSlot_ = new Slot(differences_);
    ShaderComparison* shaders_ = new ShaderComparison("Compared");
    PictureComparison* pictures_ = new PictureComparison("Compared picture");
    QTabWidget* tabs_ = nullptr;
    Slot* slot_ = new Slot;
};

const Docked<ComparePane> kDocked{{FileKind::Capture, Quarter::Code, 4}, {FileKind::Shaders, Quarter::Code, 3}};

}  // namespace
}  // namespace gpuscope::viewers
