// The columns beside a shader's machine code: its source, its intermediate form, and the assembly of NVIDIA's driver.
#pragma once

#include "inspect/explore/event_report.h"
#include "viewers/parts/listing.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

// A caption over a listing, in which a click frames a word wherever it stands.
class CodeColumn {
public:
    CodeColumn(const QString& name, const Follow& follow);
    virtual ~CodeColumn() = default;

    QWidget* widget() const { return widget_; }
    Listing* listing() const { return listing_; }

    // The instructions that the line which the user chose became.
    std::function<void(const std::vector<uint32_t>& instructions)> onPick;

protected:
    virtual std::vector<uint32_t> instructionsOf(size_t) const { return {}; }
    Listing::Contents contentsOf(std::string_view text, Syntax syntax) const;

    Caption* caption_ = new Caption;
    Listing* listing_;
    Slot* slot_;
    QWidget* widget_;
    QString word_;
};

// In these two, `shader` may be null, and must live until the next show().
class SourceColumn : public CodeColumn {
public:
    explicit SourceColumn(const Follow& follow) : CodeColumn("Source", follow) {}

    QComboBox* choice() const { return files_; }
    // With no shader, it shows that one of the report's sources.
    void show(const inspect::EventReport& report, const inspect::AnalysedShader* shader, size_t source);
    void markInstruction(uint32_t instruction);

private:
    std::vector<uint32_t> instructionsOf(size_t line) const override;
    const inspect::LineCost* costOf(size_t line) const;
    void showFile(const inspect::SourceFile* file);
    void showChosen();

    QComboBox* files_ = makeChoice({}, "Source file", [this] { showChosen(); });
    const inspect::AnalysedShader* shader_ = nullptr;
    QString whyNone_;
};

class NirColumn : public CodeColumn {
public:
    explicit NirColumn(const Follow& follow);

    QComboBox* choice() const { return forms_; }
    void show(const inspect::AnalysedShader* shader);
    void markInstruction(uint32_t instruction);

private:
    struct Form {
        const decode::NirShader* nir = nullptr;  // Null for LLVM IR.
        const inspect::StageUsage* usage = nullptr;
        bool isCompiled = false;
        bool marksIndexing = false;
    };

    std::vector<uint32_t> instructionsOf(size_t line) const override;
    const Form* form() const;
    void showChosen();
    ListedLine lineOf(size_t index) const;

    QComboBox* forms_ = makeChoice({}, "Intermediate form", [this] { showChosen(); });
    const inspect::AnalysedShader* shader_ = nullptr;
    std::vector<Form> list_;
};

// The program is built again on this machine's driver, which must be NVIDIA's too.
class AssemblyColumn : public CodeColumn {
public:
    explicit AssemblyColumn(Context& context);

    // `stage` is as NIR names it.
    void show(const Report& report, const std::string& stage);

private:
    void showStage();

    Background& builds_;
    Report report_;  // Whose assembly is at hand, or on its way.
    std::vector<inspect::SourceFile> texts_;
    std::string stage_;
};

}  // namespace gpuscope::viewers
