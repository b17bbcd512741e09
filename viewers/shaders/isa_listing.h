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
    explicit IsaListing(std::function<void(const Link&)> follow) : Listing("ISA", std::move(follow)) {}

    void show(Report report, size_t shader);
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
    void paintPressure(QPainter& painter, const QRect& gutter, size_t first) const;
    void paintArrows(QPainter& painter, const QRect& gutter, size_t first) const;

    Report report_;
    const inspect::AnalysedShader* shown_ = nullptr;
    std::map<uint32_t, Remark> remarks_;
    std::vector<std::pair<uint32_t, uint32_t>> branches_;  // From and to, the shortest first.
    std::optional<Traced> traced_;
};

// With its VLIW slot, where it has one.
QString listedText(const decode::Instruction& instruction);

}  // namespace gpuscope::viewers
