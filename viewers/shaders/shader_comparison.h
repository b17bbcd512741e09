// Two sets of shaders next to each other: their figures, and their machine code or NIR aligned line by line.
#pragma once

#include "inspect/shaders/shader_diff.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

class Listing;
class RowTree;

// Making one takes time, and belongs on a background thread.
struct ShaderPairs {
    struct Form {
        QString title;
        std::vector<inspect::AlignedLine> lines;
        std::array<const decode::NirShader*, 2> nirs{};  // Null for machine code.
    };
    struct Pair {
        inspect::ShaderChange change;
        std::vector<Form> forms;  // The machine code first.
    };

    ShaderPairs(std::vector<inspect::Shader> before, std::vector<inspect::Shader> after);
    ShaderPairs(const ShaderPairs&) = delete;

    std::array<std::vector<inspect::Shader>, 2> sides;
    std::vector<Pair> pairs;           // Of those that both sides have; the worst change first.
    std::array<QStringList, 2> alone;  // The names of the others.
};

class ShaderComparison : public Slot {
public:
    explicit ShaderComparison(const QString& name);

    void show(std::shared_ptr<const ShaderPairs> pairs, const std::array<QString, 2>& titles);
    // The shader to show next, if there is one of that name.
    void prefer(const QString& name) { preferred_ = name; }

private:
    void showPair();
    void showForm();

    QComboBox *which_, *form_;
    RowTree* figures_;
    std::array<Caption*, 2> captions_{};
    std::array<Listing*, 2> listings_{};
    std::shared_ptr<const ShaderPairs> pairs_;
    QString preferred_;
};

}  // namespace gpuscope::viewers
