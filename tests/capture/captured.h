// A fixture that captures the scenario programs, and asks the command line about the result.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {

using Words = std::vector<std::string>;
using testing::HasSubstr;
using testing::Not;

inline Words gl(const std::string& scenario, const std::string& argument = "") {
    return {buildPath("tests/gl-scenarios"), scenario, argument};
}
inline Words cl(const std::string& scenario, const std::string& argument = "") {
    return {buildPath("tests/cl-scenarios"), scenario, argument};
}

inline Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class Captured : public testing::Test {
protected:
    Outcome capture(const Words& program, const Words& options = {}) const {
        return gpuscope(Words{"capture", "-o", file} + options + Words{"--"} + program, host);
    }
    // The command, the capture, and the rest.
    Outcome ask(const std::string& command, const Words& rest = {}) const {
        return gpuscope(Words{command, file} + rest, host);
    }
    nlohmann::json askJson(const std::string& command, const Words& rest = {}) const {
        const Outcome outcome = ask(command, rest + Words{"--json"});
        EXPECT_LE(outcome.status, 1) << outcome;
        return nlohmann::json::parse(outcome.out);
    }
    // The id of the last event of that kind.
    std::string lastEvent(const std::string& kind) const {
        return askJson("sql", {"SELECT max(id) AS id FROM events WHERE kind = '" + kind + "'"})[0]["id"].dump();
    }

    void expectVerified() const {
        const nlohmann::json report = askJson("replay", {"--verify"});
        EXPECT_EQ(report["verified"], true) << report.dump(2);
        EXPECT_GT(report["compared_data"], 0);
    }

    // The output is unchanged under capture, and replay gives the same bytes.
    void expectFaithful(const Words& program) const {
        const Outcome native = run(program, host);
        ASSERT_EQ(native.status, 0) << native;
        ASSERT_NE(native.out, "");
        const Outcome captured = capture(program);
        EXPECT_EQ(captured.status, 0) << captured;
        EXPECT_EQ(captured.out, native.out);
        expectVerified();
    }

    TempFolder folder;
    std::string file = folder.path("a b é.gscope");
    RunOptions host{.environment = {"OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "LIBGL_ALWAYS_SOFTWARE=1"}};
};

}  // namespace gpuscope::test
