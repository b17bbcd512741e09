// The pictures and buffers of an edited replay, each beside the recorded one.
#pragma once

#include "inspect/draws/edit.h"
#include "viewers/texture/picture_comparison.h"

namespace gpuscope::viewers {

class RowTree;

// Making one takes time, and belongs on a background thread.
struct ComparedResult {
    explicit ComparedResult(const inspect::EditResult& result);

    QString title;
    std::shared_ptr<const PicturePair> pictures;  // One of these two.
    std::shared_ptr<const inspect::BufferDifference> buffer;
};

class EditResults : public Slot {
public:
    EditResults();

    void show(std::vector<ComparedResult> results);

private:
    void showChosen();

    std::vector<ComparedResult> results_;
    QComboBox* which_;
    Caption* verdict_ = new Caption;
    PictureComparison* pictures_ = new PictureComparison("Edited picture");
    RowTree* elements_;
};

}  // namespace gpuscope::viewers
