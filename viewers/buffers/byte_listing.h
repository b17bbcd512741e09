// Bytes as hex or as numbers, sixteen to a line, of which one is chosen. Unknown bytes are never shown as values.
#pragma once

#include "inspect/explore/shown_bytes.h"
#include "viewers/parts/listing.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {

class ByteListing : public Listing {
public:
    static QStringList formNames();

    ByteListing();

    // Stays where it was if there are as many as before.
    void show(std::shared_ptr<const inspect::ShownBytes> bytes, size_t form);
    // From the first that is shown. It does not tell onChoose.
    void choose(size_t index);
    size_t chosen() const { return chosen_; }
    // What starts at the chosen byte, as numbers of several types.
    std::vector<Caption::Part> readings() const;

    std::function<void()> onChoose;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    ListedLine lineOf(size_t line) const;

    std::shared_ptr<const inspect::ShownBytes> shown_;
    size_t form_ = 0;
    size_t chosen_ = 0;
};

}  // namespace gpuscope::viewers
