#include <gmock/gmock.h>

#include <random>

#include "decode/nir/driver_log.h"
#include "decode/nir/indexing.h"
#include "decode/text.h"
#include "inspect/shaders/shader_diff.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using testing::ElementsAre;

// One shader, written out in the form of each version of nir_print.c.
constexpr std::string_view kEarly = R"(decl_var uniform INTERP_QUALIFIER_NONE mat4[3] m (0, 0)
decl_overload main returning void

impl main {
	block block_0:
	/* preds: */
	vec1 ssa_0 = load_const (0x00000002 /* 0.000000 */)
	vec1 ssa_1 = intrinsic load_input () () (0, 1)
	vec4 ssa_2 = intrinsic load_var () (m[1 + ssa_1][0]) ()
	vec1 ssa_3 = fmul -ssa_2.x, abs(ssa_0)
	/* succs: block_1 */
	block block_1:
}
)";

constexpr std::string_view kSsa = R"(shader: MESA_SHADER_VERTEX
name: GLSL3
decl_var uniform INTERP_MODE_NONE highp mat4[3] m (0, 16, 0)
decl_function main (0 params)

impl main {
	block block_0:
	/* preds: */
	vec1 32 con ssa_0 = load_const (0x00000002 = 0.000000)
	vec1 32 div ssa_1 = intrinsic load_input () (base=0)
	vec1 32 con ssa_4 = deref_var &m (uniform mat4[3])
	vec4 32 div ssa_2 = deref_array &(*ssa_4)[ssa_1] (uniform mat4) /* &m[ssa_1] */
	vec1 32 div ssa_3 = fmul ssa_2.x, ssa_0
	/* succs: block_1 */
	block block_1:
}
)";

constexpr std::string_view kPercent = R"(shader: MESA_SHADER_VERTEX
decl_var uniform INTERP_MODE_NONE none mat4[3] m (0, 16, 0)
decl_function main (0 params)

impl main {
    con block b0:   // preds: 
    con 32    %0 = load_const (0x00000002)
    div 32    %1 = @load_input () (base=0)  // position
    con 32    %4 = deref_var &m (uniform mat4[3])
    div 32x4  %2 = deref_array &(*%4)[%1] (uniform mat4)  // &m[%1]
    div 32    %3 = fmul %2.x, %0 (0x2)
                // succs: b1 
    block b1:
}
)";

TEST(Nir, EachDialectGivesTheSameFacts) {
    for (const auto& [text, dialect] :
         {std::pair{kEarly, NirDialect::Early}, {kSsa, NirDialect::Ssa}, {kPercent, NirDialect::Percent}}) {
        SCOPED_TRACE(nameOf(dialect));
        const NirShader nir = parseNir(text).at(0);
        EXPECT_EQ(nir.dialect, dialect);
        EXPECT_EQ(std::ranges::count(nir.lines, NirLine::Kind::Unknown, &NirLine::kind), 0);
        ASSERT_EQ(nir.variables.size(), 1);
        EXPECT_EQ(std::tuple(nir.variables[0].name, nir.variables[0].type, nir.variables[0].mode),
                  std::tuple("m", "mat4[3]", "uniform"));
        ASSERT_EQ(nir.blocks.size(), 2);
        EXPECT_THAT(nir.blocks[0].successors, ElementsAre(nir.blocks[1].name));
        const NirValue& loaded = nir.values[nir.values.size() - 2];
        EXPECT_EQ(loaded.components, 4);
        EXPECT_EQ(loaded.divergence, dialect == NirDialect::Early ? Divergence::Unknown : Divergence::Divergent);
        EXPECT_EQ(nir.values[0].constant, 2);
        EXPECT_THAT(nir.values[0].uses, ElementsAre(nir.values.back().definitions.at(0)));
        EXPECT_EQ(nir.lines[nir.values[1].definitions.at(0)].opcode, "load_input");
        const std::vector<IndirectAccess> accesses = findIndirectAccesses(nir);
        ASSERT_EQ(accesses.size(), 1);
        EXPECT_EQ(std::pair(accesses[0].variable, accesses[0].index), std::pair(std::string("m"), nir.values[1].name));
    }
}

TEST(Nir, IsFoundInALogAsPeopleSaveIt) {
    const NirShader clean = parseNir(kSsa).at(0);
    for (const std::string prefix : {"", "> ", "[   9.998] mesa: "}) {
        std::string log = "\xef\xbb\xbfstarting up\r\n";
        std::string current = prefix;
        for (std::string_view rest = kSsa; !rest.empty();) {
            log += current + std::string(text::takeUntil(rest, '\n')) + "\r\n";
            if (prefix.starts_with('[')) current = "[  10.002] mesa: ";
        }
        const std::vector<NirShader> found = parseNir(log + "all done: bye\r\n" + log);
        ASSERT_EQ(found.size(), 2) << prefix;
        EXPECT_TRUE(std::ranges::equal(found[1].lines, clean.lines, {}, &NirLine::text, &NirLine::text)) << prefix;
    }
}

TEST(Nir, AnUnknownLineIsKeptAndAFragmentIsRead) {
    const NirShader nir = parseNir("vec1 32 ssa_7 = fadd ssa_1, ssa_2\nWARNING: low on ssa_7\n").at(0);
    EXPECT_EQ(std::pair(nir.lines.at(1).kind, nir.lines[1].text),
              std::pair(NirLine::Kind::Unknown, std::string("WARNING: low on ssa_7")));
    EXPECT_TRUE(nir.values.at(0).uses.empty());
    EXPECT_TRUE(parseNir("r1 = nothing to see\n").empty());
}

TEST(Nir, EveryPrefixOfADumpCanBeParsed) {
    for (std::string_view text : {kEarly, kSsa, kPercent}) {
        for (size_t size = 0; size < text.size(); ++size)
            for (const NirShader& nir : parseNir(text.substr(0, size))) EXPECT_LE(findIndirectAccesses(nir).size(), 1);
    }
}

TEST(Nir, AlignsWhateverItsNumbering) {
    const NirShader before =
        parseNir("vec1 32 ssa_1 = load_const (0x1)\nvec1 32 ssa_2 = fneg ssa_0\nvec1 32 ssa_3 = iadd ssa_2, ssa_1")
            .at(0);
    const NirShader after =
        parseNir("vec1 32 ssa_70 = fneg ssa_5\nvec1 32 ssa_9 = load_const (0x2)\nvec1 32 ssa_8 = iadd ssa_70, ssa_9")
            .at(0);
    std::vector<bool> same;
    for (const inspect::AlignedLine& line : inspect::alignNir(before, after)) same.push_back(line.isSame());
    EXPECT_THAT(same, ElementsAre(true, false, false));
}

// Against the textbook table of common subsequences, and past the number of edits that one stretch takes.
TEST(Alignment, KeepsALongestCommonSubsequence) {
    std::mt19937 random(3);
    for (int round = 0; round < 300; ++round) {
        std::vector<std::string> sides[2];
        const bool isLong = round == 0;
        for (auto& side : sides)
            for (size_t i = isLong ? 6000 : random() % 20; i > 0; --i) side.push_back(std::to_string(random() % 4));
        size_t next[2] = {}, same = 0;
        for (const inspect::AlignedLine& line : inspect::alignLines(sides[0], sides[1])) {
            ASSERT_TRUE((!line.before || *line.before == next[0]++) && (!line.after || *line.after == next[1]++));
            ASSERT_TRUE(!line.isSame() || sides[0][*line.before] == sides[1][*line.after]);
            same += line.isSame();
        }
        ASSERT_EQ(std::pair(next[0], next[1]), std::pair(sides[0].size(), sides[1].size()));
        if (isLong) {
            EXPECT_GT(same, 3800);
            continue;
        }
        size_t table[21][21] = {};
        for (size_t i = 0; i < next[0]; ++i) {
            for (size_t k = 0; k < next[1]; ++k)
                table[i + 1][k + 1] =
                    std::max({table[i][k] + (sides[0][i] == sides[1][k]), table[i][k + 1], table[i + 1][k]});
        }
        ASSERT_EQ(same, table[next[0]][next[1]]);
    }
}

std::string printedNir(std::string_view name, std::string_view operation) {
    return "shader: MESA_SHADER_FRAGMENT\nsource_sha1: {0x1}\nname: " + std::string(name) +
           "\nimpl main {\nvec1 32 ssa_0 = " + std::string(operation) + " ssa_1\n}\n";
}

std::string printedListing(std::string_view optimisation) {
    return "SHADER KEY\nsource_sha1 = {0x1}\nopt.inline_uniforms = " + std::string(optimisation) +
           "\nPixel Shader:\nShader main disassembly:\ns_endpgm ; BF810000\n*** SHADER STATS ***\nVGPRS: 4\n*****\n";
}

TEST(DriverLog, RepeatsWhatAcoAbbreviates) {
    const DriverLog log = parseDriverLog(
        "Shader main disassembly:\n BB0:\n\ts_nop 0 ; bf800000\n\t(then repeated 2 times)\n\ts_endpgm ; bf810000\n");
    EXPECT_THAT(log.listings.at(0).words(), ElementsAre(0xbf800000, 0xbf800000, 0xbf800000, 0xbf810000));
}

TEST(DriverLog, PairsEachVariantWithItsOwnNir) {
    const DriverLog log = parseDriverLog(printedNir("GLSL1", "fneg") + printedNir("GLSL2", "fabs") +
                                         printedNir("", "fsat") + printedListing("1") + printedListing("0"));
    ASSERT_EQ(log.listings.size(), 2);
    EXPECT_EQ(findNir(log, log.listings[0]).compiled, 2);
    EXPECT_EQ(findNir(log, log.listings[1]).compiled, 1);
    EXPECT_FALSE(findNir(log, log.listings[1]).isCertain);
    const NirPairing named = findNir(log, log.listings[1], "GLSL1");
    EXPECT_TRUE(named.compiled == 0 && named.isCertain);
}

}  // namespace
}  // namespace gpuscope::test
