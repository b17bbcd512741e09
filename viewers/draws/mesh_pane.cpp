// A draw's vertices before or after its shaders, as a table and as a picture that select in each other.
#include <QComboBox>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>

#include "inspect/draws/mesh.h"
#include "inspect/explore/explorer.h"
#include "viewers/draws/mesh_preview.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

constexpr uint32_t kMostRows = 3'000'000;

// In eight characters, but for a large integer. The tooltip has more digits.
QString shortText(double value) {
    if (value == std::floor(value) && std::abs(value) < 1e10) return formatted("{}", value);
    for (int digits = 4;; --digits)
        if (QString text = formatted("{:.{}g}", value, digits); text.size() <= 8 || digits == 1) return text;
}

Row rowOf(const replay::MeshTable& table, std::span<const int64_t> indices, size_t row) {
    Row shown{.cells = {{QString::number(row), Tone::Faint}}, .key = row};
    const bool restarts = !indices.empty() && indices[row] == -1;
    if (!indices.empty()) shown.cells.push_back({restarts ? "restart" : QString::number(indices[row]), Tone::Number});
    for (const replay::MeshColumn& column : table.columns) {
        QString text;
        for (const double value : cellOf(column, row)) text += " " + shortText(value).rightJustified(8);
        const bool isFinite =
            std::ranges::all_of(cellOf(column, row), [](double value) { return std::isfinite(value); });
        shown.cells.push_back({restarts ? QString() : text, isFinite ? Tone::Text : Tone::Bad});
        shown.tip += formatted("{}: {}\n", column.name, cellText(column, row));
    }
    return shown;
}

class MeshPane : public Pane {
public:
    explicit MeshPane(Context& context) : Pane(context, "Mesh") {
        table_->onCurrent = [this](uint64_t row) {
            select(row, preview_->scene() ? preview_->scene()->primitiveWith(row) : std::nullopt);
        };
        preview_->onPick = [this](std::optional<MeshPreview::Pick> pick) {
            pick ? select(pick->row, pick->primitive) : select({}, {});
            table_->reveal(pick ? std::vector{pick->row} : std::vector<size_t>());
        };
        preview_->onReset = [this] { resetCamera(); };
        selection_->setObjectName("Mesh selection");
        slot_->setObjectName("Mesh side");
        slot_->setContent(makeSplit(Qt::Horizontal, {{table_, 62}, {makeStack({preview_, selection_}), 38}}));
        setContent(makeStack({makeBar({side_, draw_, instance_, nullptr, position_, edges_,
                                       makeButton("Reset view", "Turn and zoom the preview back", preview_->onReset)}),
                              slot_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Vertex || !refresh()) return false;
        side_->setCurrentIndex(0);
        load({uint32_t(link.part), uint32_t(link.part >> 32), kMostRows});
        awaitedPrimitive_ = link.index;
        return true;
    }

private:
    QSpinBox* makeCounter(const QString& name) {
        auto* counter = new QSpinBox;
        counter->setObjectName(name);
        counter->setAccessibleName(name);
        counter->setPrefix(name + " ");
        counter->setKeyboardTracking(false);
        counter->hide();
        connect(counter, &QSpinBox::valueChanged, [this, counter] {
            load({counter == draw_ ? 0 : uint32_t(instance_->value()), uint32_t(draw_->value()), kMostRows});
        });
        return counter;
    }

    void present() override {
        if (std::exchange(event_, report_->selection.event) == report_->selection.event && mesh_) return showContent();
        replays_.background().drop(this);
        mesh_.reset();
        origin()->show({});
        if (!report_->event || report_->event->kind != "draw") return explain("Only a draw has a mesh.");
        resetCamera();
        load({.limit = kMostRows});
    }

    void load(const replay::MeshRequest& request) {
        awaitedPrimitive_.reset();
        if (!mesh_) explain("Replaying the draw…");
        auto work = [this, event = *event_, request](Explorer& explorer) -> Background::Delivery {
            return [this, request,
                    mesh = std::make_shared<const replay::Mesh>(meshOf(explorer.session(), event, request))] {
                mesh_ = mesh;
                showCounter(*draw_, request.subDraw, mesh->subDraws);
                showCounter(*instance_, request.instance, mesh->instances);
                const QString earlier = position_->currentText();
                position_->clear();
                for (const replay::MeshColumn& column : mesh->inputs.columns)
                    position_->addItem("Place by " + toQt(column.name));
                const int kept = position_->findText(earlier);
                position_->setCurrentIndex(kept < 0 ? int(positionColumnOf(mesh->inputs)) : kept);
                showSide();
            };
        };
        replays_.ask(this, work, [this, request](const std::string& reason) {
            // One draw of several may have no mesh, and the others must stay in reach.
            if (mesh_) return slot_->explain(sentence(reason));
            offerRetry([this, request] { load(request); })(reason);
        });
    }

    static void showCounter(QSpinBox& counter, uint32_t value, uint32_t count) {
        const QSignalBlocker quiet(counter);
        counter.setRange(0, int(count) - 1);
        counter.setValue(int(value));
        counter.setSuffix(formatted(" of 0–{}", count - 1));
        counter.setVisible(count > 1);
    }

    bool showsOutputs() const { return side_->currentIndex() == 1; }

    void resetCamera() { preview_->setCamera(showsOutputs() ? MeshCamera{} : MeshCamera{-0.45f, 0.35f}); }

    void showSide() {
        const replay::MeshTable& table = showsOutputs() ? mesh_->outputs : mesh_->inputs;
        const auto indices = showsOutputs() ? std::span<const int64_t>() : std::span(mesh_->indices);
        const size_t rows = std::max(indices.size(), rowsOf(table));
        QString summary = counted(table.vertices, "row") + " as " + toQt(table.mode);
        if (rows < table.vertices) summary += formatted(", of which the first {} are shown", rows);
        if (!table.note.empty()) summary += " · " + toQt(table.note);
        setOrigin("replayed", rows ? summary : QString());
        showContent();
        position_->setVisible(!showsOutputs() && position_->count() > 1);
        preview_->setScene({});
        select({}, {});
        rows ? slot_->showContent()
             : slot_->explain(table.note.empty() ? "There are no vertices." : sentence(table.note));

        const int digit = QFontMetrics(codeFont()).horizontalAdvance('0');
        std::vector<RowTree::Column> columns{{"Row", rows > 2000 ? 21 * digit : 8 * digit}};
        if (!indices.empty()) columns.push_back({"Index", 9 * digit});
        for (const replay::MeshColumn& column : table.columns) {
            const QString title = toQt(column.type + " " + column.name);
            columns.push_back({title, std::max(int(column.components) * 9 + 2, int(title.size())) * digit});
        }
        table_->setColumns(columns);
        table_->setRows({rows, [kept = mesh_, &table, indices](size_t row) { return rowOf(table, indices, row); }});
        makeScene();
    }

    void makeScene() {
        auto work = [this, mesh = mesh_, isOutputs = showsOutputs(),
                     column = size_t(position_->currentIndex())]() -> Background::Delivery {
            return [this, scene = std::make_shared<const MeshScene>(isOutputs ? MeshScene::ofOutputs(*mesh)
                                                                              : MeshScene::ofInputs(*mesh, column))] {
                preview_->setScene(scene);
                const auto primitive = std::exchange(awaitedPrimitive_, {});
                // A patch is shown as its points.
                if (primitive && mesh_ && *primitive < scene->primitiveCount() && mesh_->inputs.mode != "GL_PATCHES")
                    preview_->onPick(MeshPreview::Pick{*primitive, scene->rowsOf(*primitive)[0]});
                else
                    preview_->onPick({});
            };
        };
        drawing_.request(this, work, slot_->offerRetry([this] { makeScene(); }));
    }

    void select(std::optional<size_t> row, std::optional<size_t> primitive) {
        preview_->select(row, primitive);
        if (!row) return selection_->show({{"Click a primitive or a row; drag to turn."}});
        QStringList corners;
        for (const uint32_t corner : primitive ? preview_->scene()->rowsOf(*primitive) : std::span<const uint32_t>())
            corners += QString::number(corner);
        selection_->show({{formatted("Row {}", *row), Tone::Text},
                          {primitive ? formatted("of primitive {}, with rows ", *primitive) + corners.join(", ")
                                     : "is in no primitive"}});
    }

    CaptureThread& replays_ = context_.addThread("Listing the mesh", Needs::OnlyState);
    Background& drawing_ = context_.addThread("Drawing the mesh").background();
    QComboBox* side_ = makeChoice({"Inputs", "Outputs"}, "Before or after the shaders", [this] {
        resetCamera();
        showSide();
    });
    QSpinBox *draw_ = makeCounter("Draw"), *instance_ = makeCounter("Instance");
    QComboBox* position_ = makeChoice({}, "The input that gives the positions", [this] { makeScene(); });
    QToolButton* edges_ =
        makeToggle("Edges only", "See through the faces", false, [this] { preview_->setSolid(!edges_->isChecked()); });
    RowTree* table_ = new RowTree("Vertices", {}, context_.follow);
    MeshPreview* preview_ = new MeshPreview(drawing_);
    Caption* selection_ = new Caption;
    Slot* slot_ = new Slot;
    std::optional<EventId> event_;
    std::shared_ptr<const replay::Mesh> mesh_;
    std::optional<size_t> awaitedPrimitive_;
};

const Docked<MeshPane> kDocked{{FileKind::Capture, Quarter::Code, 7}};

}  // namespace
}  // namespace gpuscope::viewers
