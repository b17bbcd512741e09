#include "viewers/shaders/isa_listing.h"

#include <QPainter>

#include "inspect/explore/event_report.h"
#include "viewers/hardware/word_rows.h"

namespace gpuscope::viewers {
namespace {

using namespace decode;

constexpr int kVectorWidth = 36, kScalarWidth = 26, kLaneWidth = 4, kLanes = 3;
constexpr int kArrowsWidth = kLaneWidth * kLanes + 6;

int slotWidth(const Instruction& instruction) { return instruction.slot ? 4 : 0; }

}  // namespace

QString listedText(const Instruction& instruction) {
    return instruction.slot ? formatted(" {}: {}", instruction.slot, instruction.text) : toQt(instruction.text);
}

void IsaListing::show(Report report, size_t shader, Decoration decoration) {
    decoration_ = std::move(decoration);
    report_ = std::move(report);
    shown_ = &report_->shaders[shader];
    traced_.reset();
    findRemarks(shader);
    const Program& program = shown_->shader.program;
    branches_.clear();
    for (uint32_t index = 0; index < program.instructions.size(); ++index)
        if (const uint32_t target = program.instructions[index].target; target != kNoInstruction)
            branches_.emplace_back(index, target);
    std::ranges::sort(branches_, {},
                      [](const auto& branch) { return std::abs(int64_t{branch.first} - branch.second); });
    onActivate = [this, &program](size_t line) {
        if (program.instructions[line].target != kNoInstruction) setCurrent(program.instructions[line].target);
    };
    setContents(
        {.count = program.instructions.size(),
         .at = [this](size_t line) { return lineOf(uint32_t(line)); },
         .syntax = Syntax::Isa,
         .numberDigits = int(formatted("{:04x}", 4 * program.words.size()).size()),
         .gutterWidth = decoration_.gutterWidth + kVectorWidth + (program.isVliw() ? 0 : kScalarWidth) + kArrowsWidth,
         .paintGutter = [this](QPainter& painter, const QRect& gutter,
                               size_t first) { paintGutter(painter, gutter, first); },
         .tipAt = [this](size_t line) { return tipOf(uint32_t(line)); }});
}

void IsaListing::findRemarks(size_t shader) {
    remarks_.clear();
    const auto add = [&](uint32_t instruction, std::string_view text, const std::optional<Link>& link) {
        constexpr size_t kMostRemarks = 8;
        std::vector<Remark>& remarks = remarks_[instruction];
        if (!text.empty() && remarks.size() < kMostRemarks && !std::ranges::count(remarks, toQt(text), &Remark::text))
            remarks.push_back({toQt(text), link});
    };
    const inspect::DrawResources& resources = report_->resources;
    for (size_t index = 0; index < resources.constants.size(); ++index) {
        const inspect::ConstantBuffer& buffer = resources.constants[index];
        if (!buffer.address || report_->shaderOf(buffer.stage) != shader) continue;
        for (size_t word = 0; word < buffer.words.size(); ++word)
            for (uint32_t reader : buffer.words[word].readers)
                add(reader, vectorNameOf(buffer.words[word]), Link{Link::To::Constant, index, word});
    }
    for (size_t index = 0; index < resources.descriptors.size(); ++index) {
        const inspect::BoundDescriptor& bound = resources.descriptors[index];
        if (!bound.stage || report_->shaderOf(*bound.stage) != shader) continue;
        const bool isNamed = !bound.objects.empty() && !bound.objects[0].name.empty();
        for (uint32_t user : bound.instructions)
            if (remarks_[user].empty())
                add(user, isNamed ? bound.objects[0].name : nameOf(bound.descriptor.kind),
                    Link{Link::To::Descriptor, index});
    }
    // A function's pointers come from its caller, in vector registers.
    const bool isFunction = report_->draw && shown_->shader.hardwareStage.empty();
    for (const PointerOrigin& origin :
         isFunction ? std::span<const PointerOrigin>() : std::span(shown_->usage.pointers)) {
        const std::string name = describe(origin, shown_->shader.arguments);
        std::vector<Remark>& remarks = remarks_[origin.instruction];
        Remark remark{"through " + toQt(name), remarks.empty() ? std::nullopt : remarks[0].link};
        for (size_t i = 0; report_->state && i < report_->state->bindings.size(); ++i)
            if (const replay::Binding& bound = report_->state->bindings[i];
                bound.name == name && !bound.resource.isImage)
                remark.link = Link{Link::To::Buffer, i};
        remarks = {remark};
    }
    const std::vector<Instruction>& code = shown_->shader.program.instructions;
    for (uint32_t index = 0; index < code.size(); ++index)
        if (const uint32_t target = code[index].target; target != kNoInstruction)
            add(index, fmt::format("to {:04x}", code[target].offset),
                Link{Link::To::Instructions, shader, 0, {target}});
    if (shown_->shader.parts.size() > 1)
        for (const PrintedPart& part : shown_->shader.parts) add(part.firstInstruction, "start of " + part.name, {});
}

void IsaListing::trace(uint32_t instruction, int column) {
    traced_.reset();
    viewport()->update();
    const Instruction& picked = shown_->shader.program.instructions[instruction];
    for (const Operand& operand : picked.operands) {
        const int inside = column - slotWidth(picked) - operand.textBegin;
        if (!operand.isRegister() || inside < 0 || inside >= operand.textLength) continue;
        const bool isVector = operand.kind == OperandKind::Vector;
        const LiveFile& file = isVector ? shown_->usage.live.vector : shown_->usage.live.scalar;
        traced_ = {isVector, operand.index, 0, kNoInstruction};
        if (operand.index >= file.ranges.size()) return;
        for (const LiveRange& range : file.ranges[operand.index])
            if (range.first <= instruction && instruction <= range.last)
                traced_ = {isVector, operand.index, range.first, range.last};
    }
}

ListedLine IsaListing::lineOf(uint32_t index) const {
    const Instruction& instruction = shown_->shader.program.instructions[index];
    ListedLine line{formatted("{:04x}", instruction.offset), listedText(instruction)};
    if (const auto found = remarks_.find(index); found != remarks_.end()) {
        for (const Remark& remark : found->second) {
            if (!line.remark.isEmpty()) line.remark += ", ";
            if (remark.link)
                line.links.push_back(
                    {line.remarkColumn() + int(line.remark.size()), int(remark.text.size()), *remark.link});
            line.remark += remark.text;
        }
    }
    if (decoration_.line) decoration_.line(index, line);
    if (!traced_ || index < traced_->first || index > traced_->last) return line;
    for (const Operand& operand : instruction.operands)
        if (operand.kind == (traced_->isVector ? OperandKind::Vector : OperandKind::Scalar) && operand.textLength &&
            unsigned(traced_->index - operand.index) < operand.count)
            line.boxes.push_back({slotWidth(instruction) + operand.textBegin, operand.textLength,
                                  operand.written ? Tone::Changed : Tone::Accent});
    return line;
}

QString IsaListing::tipOf(uint32_t index) const {
    const Program& program = shown_->shader.program;
    const Instruction& instruction = program.instructions[index];
    QString tip = formatted("{}\n{}\n{}:", instruction.text, describe(*instruction.opcode), instruction.encoding);
    for (uint32_t word : program.wordsOf(instruction)) tip += formatted(" {:08x}", word);
    tip += formatted("\nLive: {} {}", shown_->usage.live.vector.counts[index],
                     nameOf(Resource::Vgprs, program.generation));
    if (!program.isVliw()) tip += formatted(", {} SGPRs", shown_->usage.live.scalar.counts[index]);
    return decoration_.tip ? (tip + '\n' + decoration_.tip(index)).trimmed() : tip;
}

void IsaListing::paintGutter(QPainter& painter, QRect gutter, size_t first) const {
    QRect cell(gutter.left(), 0, decoration_.gutterWidth, lineHeight());
    for (size_t index = first; decoration_.paintCell && index < count() && cell.top() < gutter.height(); ++index) {
        decoration_.paintCell(painter, cell, uint32_t(index));
        cell.translate(0, lineHeight());
    }
    gutter.setLeft(gutter.left() + decoration_.gutterWidth);
    paintPressure(painter, gutter, first);
    paintArrows(painter, gutter, first);
}

void IsaListing::paintPressure(QPainter& painter, const QRect& gutter, size_t first) const {
    const auto paint = [&](const LiveFile& file, int left, int width, Tone tone) {
        for (size_t index = first; index < count() && int(index - first) * lineHeight() < gutter.height(); ++index) {
            const QRect cell(left, int(index - first) * lineHeight(), width - 3, lineHeight());
            const uint32_t live = file.counts[index];
            painter.fillRect(cell.left(), cell.top(), int(uint32_t(cell.width()) * live / std::max(file.peak, 1U)),
                             cell.height(), colourOf(tone, live == file.peak ? 110 : 50));
            painter.setPen(colourOf(live == file.peak ? Tone::Text : tone));
            painter.drawText(cell.adjusted(2, 0, 0, 0), Qt::AlignVCenter, QString::number(live));
        }
    };
    paint(shown_->usage.live.vector, gutter.left(), kVectorWidth, Tone::Vector);
    if (!shown_->shader.program.isVliw())
        paint(shown_->usage.live.scalar, gutter.left() + kVectorWidth, kScalarWidth, Tone::Scalar);
}

// Branches with an end in sight get the inner lanes. A VLIW bundle is bracketed.
void IsaListing::paintArrows(QPainter& painter, const QRect& gutter, size_t first) const {
    const size_t end = std::min(first + size_t(gutter.height() / lineHeight()) + 1, count());
    const auto yOf = [&](size_t index) {
        return int(std::clamp<int64_t>(int64_t(index - first), -1, int64_t(end - first))) * lineHeight() +
               lineHeight() / 2;
    };
    const int tip = gutter.right();
    std::array<std::vector<std::pair<uint32_t, uint32_t>>, kLanes> lanes;
    for (const auto& [from, to] : branches_) {
        const uint32_t top = std::min(from, to), bottom = std::max(from, to);
        if (bottom < first || top >= end) continue;
        const auto lane = std::ranges::find_if(lanes, [&](const auto& taken) {
            return std::ranges::none_of(
                taken, [&](const auto& other) { return other.first <= bottom && top <= other.second; });
        });
        if (lane == lanes.end()) continue;
        lane->emplace_back(top, bottom);
        const int x = tip - 7 - kLaneWidth * int(lane - lanes.begin());
        const QColor colour = colourOf(current() == from || current() == to ? Tone::Accent
                                       : to <= from                         ? Tone::Keyword
                                                                            : Tone::Faint);
        painter.setPen(colour);
        painter.setBrush(colour);
        painter.drawPolyline(QPolygon({{tip, yOf(from)}, {x, yOf(from)}, {x, yOf(to)}, {tip, yOf(to)}}));
        painter.drawPolygon(QPolygon({{tip, yOf(to)}, {tip - 3, yOf(to) - 3}, {tip - 3, yOf(to) + 3}}));
    }
    painter.setPen(colourOf(Tone::Faint));
    for (size_t index = first; index < end; ++index)
        if (shown_->shader.program.instructions[index].bundledWithNext)
            painter.drawLine(tip + 5, yOf(index), tip + 5, yOf(index + 1));
}

}  // namespace gpuscope::viewers
