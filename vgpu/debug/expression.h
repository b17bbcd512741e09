// The debugger's expressions: those of C, over registers, work-item numbers, arguments and memory.
#pragma once

#include <functional>
#include <memory>

#include "decode/debug/messages.h"
#include "vgpu/waves/work_group.h"

namespace gpuscope::vgpu {

namespace debug = decode::debug;

// What names mean in one launch.
struct Names {
    std::vector<debug::Symbol> symbols;
    Triple offset{};  // Of the first work-item.

    Triple itemOf(const WorkGroup& group, uint32_t wave, unsigned lane) const;
};

// The work-item that an expression is evaluated for.
struct Scope {
    const AddressSpace& memory;
    const WorkGroup& group;
    uint32_t wave;
    unsigned lane;

    // False when it is not all in a buffer or in the group's LDS.
    bool read(debug::Space space, uint64_t address, std::span<std::byte> out) const;
};

struct Expression {
    // Copies share the function. An element holds its index twice, so deep ones would double at each level of a[a[0]].
    class Evaluate {
    public:
        Evaluate() = default;
        template <std::invocable<const Scope&> F>
            requires(!std::same_as<F, Evaluate>)
        Evaluate(F function) : function_(std::make_shared<const Function>(std::move(function))) {}

        uint64_t operator()(const Scope& scope) const { return (*function_)(scope); }
        explicit operator bool() const { return function_ != nullptr; }

    private:
        using Function = std::function<uint64_t(const Scope&)>;
        std::shared_ptr<const Function> function_;
    };

    debug::Type type;
    Evaluate bits;     // Throws for memory that is not there, and for a division by zero.
    Evaluate address;  // Set for what lies in memory, in `space`.
    debug::Space space{};
    bool isLiteral = false;
    bool namesItem = false;

    // What cannot be evaluated does not hold.
    bool holds(const Scope& scope) const;
};

// Throws, saying what is wrong with the text. `names` must outlive the result.
Expression parseExpression(std::string_view text, const Names& names);

}  // namespace gpuscope::vgpu
