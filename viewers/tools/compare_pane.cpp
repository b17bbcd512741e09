// The selected event beside another event, run or capture: what differs, their shaders, and their pictures.
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>

#include "inspect/diff/event_diff.h"
#include "inspect/explore/explorer.h"
#include "inspect/explore/texture_view.h"
#include "viewers/panes.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/row_tree.h"
#include "viewers/shaders/shader_comparison.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

struct Comparison {
    std::array<QString, 2> titles;
    std::vector<Difference> differences;
    std::shared_ptr<const ShaderPairs> shaders;
    std::array<std::shared_ptr<const Pyramid>, 3> pictures;
    QString verdict;  // On the pictures, or why there are none.
};

std::vector<Shader> shadersOf(const EventReport& report) {
    std::vector<Shader> shaders;
    for (const AnalysedShader& each : report.shaders) shaders.push_back(each.shader);
    return shaders;
}

// What the event writes, or else its first texture.
ApiPicture resultOf(Explorer& explorer, const EventReport& report) {
    auto texture = std::ranges::find_if(report.textures,
                                        [](const EventTexture& each) { return each.binding && each.binding->writes; });
    if (texture == report.textures.end()) texture = report.textures.begin();
    if (texture == report.textures.end() || !texture->binding)
        throw std::runtime_error("one of the events has no picture");
    return loadPicture(explorer.session(), report.selection.event, *texture, texture->binding->level);
}

void comparePictures(Comparison& comparison, const ApiPicture& first, const ApiPicture& second) {
    PictureDifference difference = differenceOf(first.image.slice(0), second.image.slice(0));
    const auto pyramid = [&](Rgba8Image pixels) {
        return std::make_shared<Pyramid>(std::move(pixels), first.image.bottomUp);
    };
    comparison.pictures = {pyramid(showPicture(first, {}, {}).pixels), pyramid(showPicture(second, {}, {}).pixels),
                           pyramid(std::move(difference.pixels))};
    comparison.verdict = difference.count ? "Different in " + counted(difference.count, "pixel") +
                                                formatted(", by at most {:.4g}", difference.largest)
                                          : "No pixel differs";
}

Comparison compare(Explorer& explorer, const EventReport& mine, const std::string& path, Selection selection) {
    std::optional<Explorer> opened;
    Explorer& other = path == explorer.session().file().path() ? explorer : opened.emplace(path);
    other.session().onProgress = std::function(explorer.session().onProgress);
    if (!selection.run.empty()) selection.run = other.session().radeonRun(selection.run).name;
    const EventReport theirs = other.report(selection);
    const auto title = [](const EventReport& report, const std::string& file) {
        return formatted("{}event {}{}{}", file, uint64_t(report.selection.event),
                         report.selection.run.empty() ? "" : " on ", report.selection.run);
    };
    Comparison comparison{
        {title(mine, ""), title(theirs, opened ? std::filesystem::path(path).filename().string() + ", " : "")},
        compareEvents({explorer.session(), explorer.radeonRun(mine.selection.run)}, *mine.event,
                      {other.session(), other.radeonRun(selection.run)}, *theirs.event),
        std::make_shared<ShaderPairs>(shadersOf(mine), shadersOf(theirs))};
    try {
        comparePictures(comparison, resultOf(explorer, mine), resultOf(other, theirs));
    } catch (const std::runtime_error& error) {
        comparison.verdict = sentence(error.what());
    }
    return comparison;
}

class ComparePane : public Pane {
public:
    explicit ComparePane(Context& context) : Pane(context, "Compare") {
        event_->setMaximumWidth(130);
        event_->setPlaceholderText("the same event");
        run_->setEditable(true);
        run_->setMinimumContentsLength(12);
        run_->lineEdit()->setPlaceholderText("the same run");
        file_->setPlaceholderText("the same capture");
        const auto column = [](Caption* caption, Canvas* canvas) {
            caption->setFont(smallFont());
            return std::pair(makeStack({caption, canvas}), 1);
        };
        pictureSlot_->setContent(
            makeSplit(Qt::Horizontal, {column(captions_[0], canvases_[0]), column(captions_[1], canvases_[1]),
                                       column(captions_[2], canvases_[2])}));
        captions_[2]->setObjectName("Picture verdict");
        auto* tabs = new QTabWidget;
        tabs->setObjectName("Comparisons");
        tabs->setDocumentMode(true);
        tabs->addTab(differenceSlot_, "Differences");
        tabs->addTab(shaders_, "Shaders");
        tabs->addTab(pictureSlot_, "Pictures");
        slot_->setContent(tabs);
        QToolButton* browse = makeButton("…", "Choose another capture", [this] {
            const QString path =
                QFileDialog::getOpenFileName(this, "Compare with", {}, "Captures (*.gscope);;All files (*)");
            if (!path.isEmpty()) file_->setText(path), present();
        });
        setContent(makeStack(
            {makeBar({new Caption({{"Compare the selected event with"}}), event_, run_, file_, browse}), slot_}));
    }

private:
    void present() override {
        showContent();
        listRuns();
        const std::string path = file_->text().isEmpty() ? context_.path : file_->text().toStdString();
        Selection selection{report_->selection.event,
                            run_->currentText().isEmpty() ? report_->selection.run : run_->currentText().toStdString()};
        bool isNumber = event_->text().isEmpty();
        if (!isNumber) selection.event = EventId{event_->text().toULongLong(&isNumber)};
        context_.replays.background().drop(this);
        origin()->show({});
        if (!isNumber) return slot_->explain("An event is named by its number.");
        if (path == context_.path && selection == Selection{report_->selection.event, report_->selection.run})
            return slot_->explain("Name another event, run or capture above, and press Return.");
        auto work = [this, report = report_, path, selection](Explorer& explorer) -> Background::Delivery {
            return [this, found = compare(explorer, *report, path, selection)] { show(found); };
        };
        context_.replays.ask(this, work, [this](const std::string& reason) {
            slot_->explain(sentence(reason), "Try again", [this] { present(); });
        });
    }

    void listRuns() {
        auto work = [this](Explorer& explorer) -> Background::Delivery {
            return [this, names = explorer.runNames()] {
                const QString typed = run_->currentText();
                run_->clear();
                for (const std::string& name : names) run_->addItem(toQt(name));
                run_->setCurrentIndex(-1);
                run_->setEditText(typed);
            };
        };
        context_.listings.ask(run_, work, [](const std::string&) {});
    }

    void show(const Comparison& found) {
        origin()->show({{"A", Tone::Bad, true},
                        {found.titles[0], Tone::Text},
                        {"B", Tone::Good, true},
                        {found.titles[1], Tone::Text},
                        {"· registers, descriptors and code are read from the runs; state and pictures are replayed on "
                         "this machine's driver"}});
        std::map<DiffSection, std::vector<Row>> sections;
        for (const Difference& each : found.differences)
            sections[each.section].push_back({{{toQt(each.subject)},
                                               {toQt(each.before.value_or("")), Tone::Bad},
                                               {toQt(each.after.value_or("")), Tone::Good}}});
        std::vector<Row> rows;
        for (auto& [section, inside] : sections)
            rows.push_back({{{sentence(nameOf(section)), Tone::Keyword, {}, counted(inside.size(), "difference")}},
                            Rows::of(inside),
                            true});
        rows.empty()
            ? differenceSlot_->explain("Their calls, state, registers, descriptors and constants are the same.")
            : differenceSlot_->showContent();
        differences_->setRows(Rows::of(std::move(rows)));
        shaders_->show(found.shaders, found.titles);
        for (size_t i = 0; i < 3; ++i) {
            canvases_[i]->setPicture(found.pictures[i]);
            captions_[i]->show({{i < 2 ? found.titles[i] : found.verdict, Tone::Text}});
        }
        found.pictures[0] ? pictureSlot_->showContent() : pictureSlot_->explain(found.verdict);
        slot_->showContent();
    }

    QLineEdit* event_ = makeEntry("Other event", [this] { present(); });
    QComboBox* run_ = makeChoice({}, "Other run", [this] { present(); });
    QLineEdit* file_ = makeEntry("Other capture", [this] { present(); });
    RowTree* differences_ = new RowTree("Differences", {{"What", 340}, {"A"}, {"B"}}, context_.follow);
    ShaderComparison* shaders_ = new ShaderComparison("Compared");
    std::array<Canvas*, 3> canvases_{new Canvas("Picture A"), new Canvas("Picture B"), new Canvas("Difference")};
    std::array<Caption*, 3> captions_{new Caption, new Caption, new Caption};
    Slot* differenceSlot_ = new Slot(differences_);
    Slot* pictureSlot_ = new Slot;
    Slot* slot_ = new Slot;
};

}  // namespace

Pane* makeComparePane(Context& context) { return new ComparePane(context); }

}  // namespace gpuscope::viewers
