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

QLabel* makeParagraph(QPalette::ColorRole role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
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
        call_->follow = context.follow;
        call_->setFont(smallFont());
        page_ = makeStack({figures, pressure_, occupancy, call_, advice_, facts_});
        auto* layout = static_cast<QBoxLayout*>(page_->layout());
        layout->setStretchFactor(pressure_, 1);
        layout->addStretch();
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
        const size_t busiest = report_->notableShader();
        call_->show(
            {{"The registers are for the function that it calls,"},
             {.text = toQt(report_->shaders[busiest].shader.name), .link = Link{Link::To::Instructions, busiest}}});
        call_->setVisible(index == report_->mainShader() && index != busiest);
        showAdvice(shown_->usage.advice);
        facts_->setText(factsOf(*shown_));
        page_->update();
        showContent();
    }

    // The widgets are used again, as making them anew was a large part of a step to another draw.
    void showAdvice(const std::vector<Advice>& all) {
        while (notes_.size() < all.size()) {
            const auto [heading, paragraph] = notes_.emplace_back(new Caption, makeParagraph(QPalette::Text));
            heading->setFont(smallFont());
            advice_->layout()->addWidget(heading);
            advice_->layout()->addWidget(paragraph);
        }
        for (size_t i = 0; i < notes_.size(); ++i) {
            const auto [heading, paragraph] = notes_[i];
            heading->setVisible(i < all.size());
            paragraph->setVisible(i < all.size());
            if (i >= all.size()) continue;
            const Advice& advice = all[i];
            heading->setObjectName("Advice " + toQt(advice.id));
            heading->show(
                {{toQt(advice.id), Tone::Changed, true},
                 {advice.instructions.empty() ? "" : "show " + counted(advice.instructions.size(), "instruction"),
                  Tone::Accent}});
            heading->onClick = [this, i] {
                context_.follow({Link::To::Instructions, index_, 0, shown_->usage.advice[i].instructions});
            };
            if (advice.instructions.empty()) heading->onClick = {};
            paragraph->setText(toQt(advice.finding + ' ' + advice.remedy));
        }
    }

    PressureChart* pressure_ = new PressureChart;
    QWidget* page_ = nullptr;
    Caption* call_ = new Caption;
    QWidget* advice_ = makeStack({});
    std::vector<std::pair<Caption*, QLabel*>> notes_;  // In advice_; the spare ones are hidden.
    QLabel* facts_ = makeParagraph(QPalette::PlaceholderText);
    const AnalysedShader* shown_ = nullptr;
    size_t index_ = 0;
};

const Docked<UsagePane> kDocked{{FileKind::Capture, Quarter::Usage, 1}, {FileKind::Shaders, Quarter::Usage, 1}};

}  // namespace
}  // namespace gpuscope::viewers
