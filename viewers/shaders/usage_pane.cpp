// What a shader uses: its registers, its occupancy, and advice that leads to its evidence.
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScrollArea>

#include "inspect/explore/event_report.h"
#include "viewers/panes.h"
#include "viewers/shaders/usage_charts.h"

namespace gpuscope::viewers {
namespace {

using namespace decode;
using inspect::AnalysedShader;

struct Figure {
    QString title, value, unit, detail;
    Tone tone;
};

std::vector<Figure> figuresOf(const AnalysedShader& analysed) {
    const inspect::ShaderUsage& usage = analysed.usage;
    const Generation generation = analysed.shader.chip.generation;
    const auto registers = [&](Resource resource, uint32_t allocated, const LiveFile& file, Tone tone) {
        return Figure{toQt(nameOf(resource, generation)), QString::number(allocated ? allocated : file.used),
                      !allocated                    ? "named"
                      : usage.allocationIsEstimated ? "estimated"
                                                    : "allocated",
                      formatted("{} live at peak", file.peak), tone};
    };
    std::vector<Figure> figures{registers(Resource::Vgprs, usage.allocation.vgprs, usage.live.vector, Tone::Vector)};
    if (analysed.shader.program.isVliw())
        figures.push_back({"Bundles", QString::number(usage.cost.bundles), "",
                           formatted("{:.0f}% of slots filled", 100 * usage.cost.slotUse(generation)), Tone::Scalar});
    else
        figures.push_back(registers(Resource::Sgprs, usage.allocation.sgprs, usage.live.scalar, Tone::Scalar));
    const Occupancy& occupancy = usage.occupancy;
    figures.push_back({"Occupancy", QString::number(occupancy.waves), formatted("of {} waves", occupancy.mostWaves),
                       occupancy.limitedBy == Resource::WaveSlots
                           ? "the most there is"
                           : formatted("limited by {}", nameOf(occupancy.limitedBy, generation)),
                       2 * occupancy.waves <= occupancy.mostWaves ? Tone::Changed : Tone::Accent});
    figures.push_back({"Instructions", QString::number(usage.cost.instructions), "",
                       sizeText(usage.cost.bytes) + " of code", Tone::Text});
    return figures;
}

void paintFigures(QPainter& painter, const QRect& box, const std::vector<Figure>& figures) {
    QFont large = smallFont();
    large.setPixelSize(19);
    large.setBold(true);
    const int width = (box.width() - 8) / int(figures.size());
    QRect tile(6, 4, width - 4, box.height() - 6);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Figure& figure : figures) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colourOf(Tone::Window));
        painter.drawRoundedRect(tile, 5, 5);
        const QRect inside = tile.adjusted(7, 3, -1, -3);
        const int baseline = inside.center().y() + 8;
        painter.setFont(large);
        painter.setPen(colourOf(figure.tone));
        painter.drawText(inside.left(), baseline, figure.value);
        const int unitLeft = inside.left() + painter.fontMetrics().horizontalAdvance(figure.value) + 4;
        painter.setFont(smallFont());
        painter.drawText(inside, Qt::AlignTop, figure.title);
        painter.setPen(colourOf(Tone::Faint));
        painter.drawText(unitLeft, baseline, figure.unit);
        painter.drawText(inside, Qt::AlignBottom,
                         painter.fontMetrics().elidedText(figure.detail, Qt::ElideRight, inside.width()));
        tile.translate(width, 0);
    }
}

QString factsOf(const AnalysedShader& analysed) {
    const inspect::ShaderUsage& usage = analysed.usage;
    QStringList facts{"LDS " + sizeText(usage.allocation.ldsBytes),
                      "scratch " +
                          sizeText(usage.allocation.scratchBytesPerWave / std::max(usage.allocation.waveSize, 1U)) +
                          " a lane"};
    if (const std::optional<Spills>& spills = analysed.shader.spills; spills && spills->vgprs + spills->sgprs)
        facts += formatted("{} VGPRs and {} SGPRs spilled", spills->vgprs, spills->sgprs);
    for (size_t type = 0; type < usage.cost.byClass.size(); ++type)
        if (usage.cost.byClass[type])
            facts += formatted("{} {}", usage.cost.byClass[type], nameOf(InstructionClass(type)));
    return facts.join(" · ");
}

QLabel* makeParagraph(const QString& text, QPalette::ColorRole role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setForegroundRole(role);
    label->setWordWrap(true);
    label->setFont(smallFont());
    label->setContentsMargins(6, 0, 6, 3);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

class UsagePane : public Pane {
public:
    explicit UsagePane(Context& context) : Pane(context, "Register usage") {
        auto* figures = new Drawing([this](QPainter& painter, const QRect& box) {
            if (shown_) paintFigures(painter, box, figuresOf(*shown_));
        });
        auto* occupancy = new Drawing([this](QPainter& painter, const QRect& box) {
            if (shown_) paintOccupancy(painter, box, *shown_);
        });
        figures->setFixedHeight(62);
        occupancy->setFixedHeight(66);
        occupancy->setFont(smallFont());
        pressure_->onPick = [this](uint32_t instruction) {
            context_.follow({Link::To::Instructions, index_, 0, {instruction}});
        };
        page_ = makeStack({figures, pressure_, occupancy});
        static_cast<QBoxLayout*>(page_->layout())->setStretchFactor(pressure_, 1);
        page_->setBackgroundRole(QPalette::Base);
        auto* scroller = new QScrollArea;
        scroller->setWidgetResizable(true);
        scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        scroller->setWidget(page_);
        setContent(scroller);
    }

    void markCode(size_t shader, std::optional<uint32_t> instruction) override {
        if (!refresh() || shader >= report_->shaders.size()) return;
        if (shader != index_) show(shader);
        pressure_->setMarked(instruction);
    }

private:
    void present() override { show(report_->notableShader()); }

    void show(size_t index) {
        index_ = index;
        shown_ = index < report_->shaders.size() ? &report_->shaders[index] : nullptr;
        pressure_->setShader(shown_);
        if (!shown_) return explainNoHardware(report_->whyNoDraw);
        const inspect::Shader& shader = shown_->shader;
        if (shader.program.instructions.empty())
            return origin()->show({}), explain("There is no machine code for this shader.");
        origin()->show({{toQt(shader.hardwareStage + ' ' + shader.name).trimmed(), Tone::Text},
                        {shown_->usage.allocationIsEstimated ? "" : "read", Tone::Good, true},
                        {shown_->usage.allocationIsEstimated ? "" : "allocation"},
                        {"derived", Tone::Changed, true},
                        {"all else"}});
        // One of its captions may be in the middle of a click.
        if (notes_) notes_->setParent(nullptr), notes_->deleteLater();
        notes_ = makeStack({});
        if (const size_t busiest = report_->notableShader(); index == report_->mainShader() && index != busiest) {
            auto* call = new Caption(
                {{"The registers are for the function that it calls,"},
                 {.text = toQt(report_->shaders[busiest].shader.name), .link = Link{Link::To::Instructions, busiest}}});
            call->follow = context_.follow;
            call->setFont(smallFont());
            notes_->layout()->addWidget(call);
        }
        for (const Advice& advice : shown_->usage.advice) {
            auto* heading = new Caption(
                {{toQt(advice.id), Tone::Changed, true},
                 {advice.instructions.empty() ? "" : "show " + counted(advice.instructions.size(), "instruction"),
                  Tone::Accent}});
            heading->setObjectName("Advice " + toQt(advice.id));
            heading->setFont(smallFont());
            heading->setCursor(advice.instructions.empty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
            heading->onClick = [this, link = Link{Link::To::Instructions, index, 0, advice.instructions}] {
                context_.follow(link);
            };
            notes_->layout()->addWidget(heading);
            notes_->layout()->addWidget(makeParagraph(toQt(advice.finding + ' ' + advice.remedy), QPalette::Text));
        }
        notes_->layout()->addWidget(makeParagraph(factsOf(*shown_), QPalette::PlaceholderText));
        static_cast<QBoxLayout*>(notes_->layout())->addStretch();
        page_->layout()->addWidget(notes_);
        page_->update();
        showContent();
    }

    PressureChart* pressure_ = new PressureChart;
    QWidget* page_ = nullptr;
    QWidget* notes_ = nullptr;
    const AnalysedShader* shown_ = nullptr;
    size_t index_ = 0;
};

}  // namespace

Pane* makeUsagePane(Context& context) { return new UsagePane(context); }

}  // namespace gpuscope::viewers
