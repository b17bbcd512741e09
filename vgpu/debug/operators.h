// What the operators and casts of an expression do. Each throws for operands that it does not take.
#pragma once

#include "vgpu/debug/expression.h"

namespace gpuscope::vgpu {

Expression constantOf(const debug::Type& type, uint64_t bits);
// Raw bits are taken as they are; any other value is converted.
Expression castTo(const debug::Type& type, Expression value);
Expression dereference(const Expression& pointer);
Expression addressOf(const Expression& value);
Expression componentOf(const Expression& vector, unsigned index);
Expression applyUnary(char name, const Expression& value);
Expression applyBinary(std::string_view name, Expression left, Expression right);

}  // namespace gpuscope::vgpu
