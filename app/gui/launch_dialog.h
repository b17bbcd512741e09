// Asks for a program, and runs `gpuscope capture` on it with its output in sight. It is accepted once there is a
// capture.
#pragma once

#include <QDialog>
#include <QProcess>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace gpuscope::app {

class LaunchDialog : public QDialog {
public:
    explicit LaunchDialog(QWidget* parent);
    ~LaunchDialog() override;

    QString capturePath() const { return capturePath_; }
    // While the program runs, it is stopped instead.
    void reject() override;

private:
    // Those before the program's name.
    QStringList commandArguments() const;
    void start();
    void stop();
    void finish();

    QLineEdit *program_, *arguments_, *folder_, *output_, *frames_;
    QComboBox* way_;
    QCheckBox* overlay_;
    std::vector<QCheckBox*> chips_;
    QPlainTextEdit* log_;
    QLabel* status_;
    QPushButton *start_, *stop_, *open_;
    QProcess process_;
    QTimer ticks_;
    QString capturePath_;
    bool wasStopped_ = false;
};

}  // namespace gpuscope::app
