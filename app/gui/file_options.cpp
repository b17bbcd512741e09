#include "app/gui/file_options.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "viewers/parts/dialogs.h"

namespace gpuscope::app {

using namespace viewers;

FileOptions::FileOptions(Context& context, std::function<inspect::FileQuestion()> question,
                         std::function<void(const std::string&)> change)
    : context_(context),
      question_(std::move(question)),
      change_(std::move(change)),
      choice_(makeChoice(
          {},
          context.kind == FileKind::Packets   ? "Ring"
          : context.kind == FileKind::Shaders ? "Options for OpenCL C"
                                              : "Layout of the surface",
          [this] {
              change_(
                  (choice_->isEditable() ? choice_->currentText() : choice_->currentData().toString()).toStdString());
          })) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(choice_);
    if (context.kind == FileKind::Packets) {
        choice_->addItem("the ring that fits", "");
        for (const char* ring : {"graphics", "compute", "dma"}) choice_->addItem(formatted("{} ring", ring), ring);
        return;
    }
    choice_->setEditable(true);
    choice_->setCompleter(nullptr);
    choice_->setInsertPolicy(QComboBox::NoInsert);
    choice_->setFixedWidth(context.kind == FileKind::Shaders ? 260 : 760);
    choice_->lineEdit()->setPlaceholderText(choice_->objectName());
    connect(choice_->lineEdit(), &QLineEdit::returnPressed, [this] { change_(choice_->currentText().toStdString()); });
    if (context.kind != FileKind::Surface) return;
    choice_->addItems(
        {"size=256x256 mode=linear format=R8G8B8A8_UNORM skip=0", "device=rv770 size=256x256 mode=2D_TILED_THIN1",
         "device=juniper size=256x256 mode=2D_TILED_THIN1 bank_width=1 bank_height=1 macro_aspect=2 mips=3",
         "device=hawaii size=256x256 tile_index=14", "device=navi21 size=256x256 mode=64KB_R_X",
         "device=polaris10 descriptor=01000000,00a00000,403fc0ff,90e00fac,001fe000,0,0,0"});
    layout->addWidget(makeInferButton());
}

void FileOptions::show(const std::string& options) {
    choice_->isEditable() ? choice_->setEditText(toQt(options))
                          : choice_->setCurrentIndex(std::max(choice_->findData(toQt(options)), 0));
}

QToolButton* FileOptions::makeInferButton() {
    QToolButton* button = makeButton("Find the tiling ▾", "Find the tiling that a driver gave a known picture", {});
    auto* menu = new QMenu(button);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(menu);
    menu->addAction("These bytes are of the test picture, at the size given", [this] { infer({}); });
    menu->addAction("These bytes are of a picture of mine…", [this] {
        const QString path =
            QFileDialog::getOpenFileName(this, "The known picture", {}, "Pictures (*.png *.raw);;All files (*)");
        if (!path.isEmpty()) infer(path);
    });
    menu->addAction("Save the test picture, to upload…", [this] { writeTestPicture(); });
    return button;
}

void FileOptions::infer(const QString& picture) {
    auto work = [this, question = question_(), picture]() -> Background::Delivery {
        return [this, answers = inferSurface(question, picture.toStdString())] {
            choice_->clear();
            for (const std::string& answer : answers) choice_->addItem(toQt(answer));
            change_(answers[0]);
        };
    };
    context_.tools.request(this, work, [this](const std::string& reason) { showError(this, reason); });
}

void FileOptions::writeTestPicture() {
    const QString path =
        askForNewFile(this, "Save the test picture", "test.png", "PNG (*.png);;Bytes in linear order (*.raw)");
    if (path.isEmpty()) return;
    auto work = [question = question_(), path]() -> Background::Delivery {
        inspect::writeTestPicture(question, path.toStdString());
        return [] {};
    };
    context_.tools.request(choice_, work, [this](const std::string& reason) { showError(this, reason); });
}

}  // namespace gpuscope::app
