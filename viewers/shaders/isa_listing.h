// A shader's machine code as a listing, with register pressure and branch arrows in the gutter.
#pragma once

#include "viewers/parts/listing.h"
#include "viewers/parts/pane.h"

namespace gpuscope::decode {
struct Instruction;
}

namespace gpuscope::inspect {
struct AnalysedShader;
}

namespace gpuscope::viewers {

// Each line is the instruction of that index.
class IsaListing : public Listing {
public:
    explicit IsaListing(Follow follow, const QString& name = "ISA") : Listing(name, std::move(follow)) {}

    // What another pane adds to the listing: a change to each line, and a column left of the register pressure.
    struct Decoration {
        std::function<void(uint32_t instruction, ListedLine& line)> line;
        std::function<QString(uint32_t instruction)> tip;
        int gutterWidth = 0;
        std::function<void(QPainter& painter, const QRect& cell, uint32_t instruction)> paintCell;
    };

    void show(Report report, size_t shader) { show(std::move(report), shader, Decoration()); }
    void show(Report report, size_t shader, Decoration decoration);
    // Frames the writes and reads of the value in the register at that place, if there is one.
    void trace(uint32_t instruction, int column);

private:
    struct Remark {
        QString text;
        std::optional<Link> link;
    };
    struct Traced {
        bool isVector = false;
        uint16_t index = 0;
        uint32_t first = 0, last = 0;
    };

    void findRemarks(size_t shader);
    ListedLine lineOf(uint32_t index) const;
    QString tipOf(uint32_t index) const;
    void paintGutter(QPainter& painter, QRect gutter, size_t first) const;
    void paintPressure(QPainter& painter, const QRect& gutter, size_t first) const;
    void paintArrows(QPainter& painter, const QRect& gutter, size_t first) const;

    Report report_;
    const inspect::AnalysedShader* shown_ = nullptr;
    Decoration decoration_;
    std::map<uint32_t, std::vector<Remark>> remarks_;
    std::vector<std::pair<uint32_t, uint32_t>> branches_;  // From and to, the shortest first.
    std::optional<Traced> traced_;
};

// With its VLIW slot, where it has one.
QString listedText(const decode::Instruction& instruction);

}  // namespace gpuscope::viewers
