#include "tests/capture/programs/scenario.h"

#include <map>
#include <string>

static std::map<std::string, void (*)()>& scenarios() {
    static std::map<std::string, void (*)()> all;
    return all;
}

static const char* argument = "";

Scenario::Scenario(const char* name, void (*run)()) { scenarios()[name] = run; }

const char* scenarioArgument() { return argument; }

int main(int argc, char** argv) {
    require(argc > 1 && scenarios().contains(argv[1]), "a scenario's name as the first argument");
    if (argc > 2) argument = argv[2];
    scenarios()[argv[1]]();
}
