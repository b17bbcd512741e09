// Two sets of shaders next to each other: their figures, and their machine code or NIR aligned line by line.
#pragma once

#include "inspect/shaders/shader_diff.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

class Listing;
class RowTree;

// Making one takes time, and belongs on a background thread.
struct ShaderPairs {
    struct Pair {
        inspect::ShaderChange change;
        std::vector<inspect::AlignedLine> isa, nir;
        std::array<const decode::NirShader*, 2> nirs{};
    };

    ShaderPairs(std::vector<inspect::Shader> before, std::vector<inspect::Shader> after);
    ShaderPairs(const ShaderPairs&) = delete;

    std::array<std::vector<inspect::Shader>, 2> sides;
    std::vector<Pair> pairs;  // Of those that both sides have.
};

class ShaderComparison : public Slot {
public:
    explicit ShaderComparison(const QString& name);

    void show(std::shared_ptr<const ShaderPairs> pairs, const std::array<QString, 2>& titles);

private:
    void showPair();

    QComboBox *which_, *form_;
    RowTree* figures_;
    std::array<Caption*, 2> captions_{};
    std::array<Listing*, 2> listings_{};
    std::shared_ptr<const ShaderPairs> pairs_;
};

}  // namespace gpuscope::viewers
