// The part of the tool bar that says how to read a file that is no capture: its ring, build options, or layout.
#pragma once

#include "app/gui/opening.h"
#include "inspect/explore/file_report.h"
#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::app {

class FileOptions : public QWidget {
public:
    // `question` gives the one that is shown. The user's own changes call `change`.
    FileOptions(viewers::Context& context, std::function<inspect::FileQuestion()> question,
                std::function<void(const std::string& options)> change);

    void show(const std::string& options);

private:
    QToolButton* makeInferButton();
    void infer(const QString& picture);
    void writeTestPicture();

    viewers::Context& context_;
    std::function<inspect::FileQuestion()> question_;
    std::function<void(const std::string& options)> change_;
    QComboBox* choice_;
};

}  // namespace gpuscope::app
