// Charts of a shader's registers: pressure along the code, each register's live ranges, and occupancy.
#pragma once

#include <QPixmap>
#include <QWidget>
#include <functional>
#include <optional>

namespace gpuscope::inspect {
struct AnalysedShader;
}

namespace gpuscope::viewers {

// Instructions run from left to right. Below the counts is a row for each vector register.
class PressureChart : public QWidget {
public:
    PressureChart();

    void setShader(const inspect::AnalysedShader* shader);
    void setMarked(std::optional<uint32_t> instruction);
    qreal xOf(double instruction) const;

    std::function<void(uint32_t instruction)> onPick;

protected:
    void paintEvent(QPaintEvent*) override;
    void changeEvent(QEvent*) override { drawn_ = {}; }
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent*) override;

private:
    size_t count() const;
    uint32_t instructionAt(qreal x) const;
    QRectF countsBox() const;
    QRectF rangesBox() const;
    void drawCounts(QPainter& painter) const;
    void drawRanges(QPainter& painter) const;

    const inspect::AnalysedShader* shader_ = nullptr;
    std::optional<uint32_t> marked_, hovered_;
    QPixmap drawn_;  // All but the cursor.
};

// Waves on a SIMD for each number of vector registers, with the shader's own marked.
void paintOccupancy(QPainter& painter, const QRect& box, const inspect::AnalysedShader& shader);

}  // namespace gpuscope::viewers
