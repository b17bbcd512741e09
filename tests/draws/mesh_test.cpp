// Vertices before and after the shaders, on a scene of known outcome.
#include "tests/capture/captured.h"

namespace gpuscope::test {

using nlohmann::json;

class Mesh : public Captured {
protected:
    json meshOf(int draw, const Words& options = {}) const {
        const json events = askJson("sql", {"SELECT id FROM events WHERE kind = 'draw' ORDER BY id"});
        return askJson("show", Words{events[draw]["id"].dump(), "mesh"} + options);
    }
    static json column(const json& table, const std::string& name) {
        for (const json& attribute : table["attributes"])
            if (attribute["name"] == name) return attribute["values"];
        return table;
    }
};

TEST_F(Mesh, ImmediateModeAndClientArraysGoThroughTheFixedFunction) {
    ASSERT_EQ(capture(gl("meshes")).status, 0);
    const json block = meshOf(0);
    EXPECT_EQ(block["inputs"]["mode"], "GL_TRIANGLES");
    EXPECT_EQ(column(block["inputs"], "gl_Vertex"), "[[0,0,0,1], [1,-1,0,1], [2,-2,0,1]]"_json);
    EXPECT_EQ(column(block["inputs"], "gl_Color"), "[[1,0,0,1], [1,0,0,1], [1,0,1,1]]"_json);
    EXPECT_EQ(column(block["outputs"], "gl_Position"), "[[1,0,0,1], [2,-1,0,1], [3,-2,0,1]]"_json);
    const json arrays = meshOf(1, {"--rows", "2"});
    EXPECT_EQ(arrays["indices"], "[5,3]"_json);
    EXPECT_EQ(column(arrays["inputs"], "gl_Vertex"), "[[-1,3,0,1], [-1,-1,0,1]]"_json);
    EXPECT_EQ(column(arrays["outputs"], "gl_Position"), "[[0,3,0,1], [0,-1,0,1]]"_json);
    EXPECT_EQ(arrays["outputs"]["vertices"], 3);
}

TEST_F(Mesh, InstancesAndIndirectDrawsCanBeChosen) {
    ASSERT_EQ(capture(gl("meshes")).status, 0);
    const json second = meshOf(2, {"--instance", "1"});
    EXPECT_EQ(second["indices"], "[3,4,5]"_json);
    EXPECT_NEAR(column(second["inputs"], "shift")[2][0], 0.2, 1e-6);
    EXPECT_NEAR(column(second["outputs"], "gl_Position")[2][2], 0.2, 1e-6);
    EXPECT_EQ(second["outputs"]["vertices"], 3);
    const json indirect = meshOf(3, {"--draw", "1"});
    EXPECT_EQ(indirect["indices"], "[5,4,3]"_json);
    EXPECT_EQ(column(indirect["inputs"], "corner"), "[[-1,3], [3,-1], [-1,-1]]"_json);
    EXPECT_EQ(column(indirect["outputs"], "gl_Position"), "[[-3,-1,1,1], [1,3,1,1], [1,-1,1,1]]"_json);
    EXPECT_EQ(column(indirect["outputs"], "id"), "[[5], [4], [3]]"_json);
    EXPECT_THAT(ask("show", {lastEvent("draw"), "mesh", "--draw", "2"}).err, HasSubstr("no draw 2; the event has 2"));
    EXPECT_THAT(ask("show", {lastEvent("clear"), "mesh"}).err, HasSubstr("is no draw"));
}

TEST_F(Mesh, PipelinesAndAssemblyProgramsHaveOutputs) {
    ASSERT_EQ(capture(gl("otherPrograms")).status, 0);
    const json pipeline = meshOf(1)["outputs"];
    EXPECT_EQ(column(pipeline, "gl_Position"), "[[-1,-1,0.5,1], [3,-1,0.5,1], [-1,3,0.5,1]]"_json);
    EXPECT_EQ(column(pipeline, "twice"), "[[-2,-2], [6,-2], [-2,6]]"_json);
    // Neither clipped nor clamped.
    const json assembly = meshOf(3);
    EXPECT_EQ(column(assembly["inputs"], "vertex.attrib[6]"), "[[-1,0,0,1], [3,0,0,1], [-1,0,0,1]]"_json);
    EXPECT_EQ(column(assembly["outputs"], "result.position"), "[[-1,-1,0,1], [3,-1,0,1], [-1,3,0,1]]"_json);
    EXPECT_EQ(column(assembly["outputs"], "result.color")[0], "[7,0,1,1]"_json);
    EXPECT_EQ(column(assembly["outputs"], "result.texcoord[1]"), "[[0,-1,0,1], [0,3,0,1], [0,-1,0,1]]"_json);
}

TEST_F(Mesh, EachDrawOfAListHasItsOwn) {
    ASSERT_EQ(capture(gl("lists")).status, 0);
    const json block = meshOf(1), arrays = meshOf(1, {"--draw", "1"}), rectangle = meshOf(1, {"--draw", "2"});
    EXPECT_EQ(block["draws"], 3);
    EXPECT_EQ(column(block["inputs"], "gl_Vertex")[4], "[3,-1,0,1]"_json);
    EXPECT_EQ(column(arrays["inputs"], "gl_Vertex"), "[[-1,-1,0,1], [3,-1,0,1], [-1,3,0,1]]"_json);
    EXPECT_EQ(column(arrays["outputs"], "gl_Position"), "[[1,-1,0,1], [-3,-1,0,1], [1,3,0,1]]"_json);
    EXPECT_EQ(column(rectangle["inputs"], "gl_Vertex"), "[[-1,-1,0,1], [1,-1,0,1], [1,1,0,1], [-1,1,0,1]]"_json);
    EXPECT_EQ(column(rectangle["inputs"], "gl_Color")[0], "[0,0,1,1]"_json);
}

TEST_F(Mesh, OutputsKeepTheNumberOfTheDraw) {
    ASSERT_EQ(capture(gl("splits")).status, 0);
    EXPECT_EQ(column(meshOf(3, {"--draw", "2", "--instance", "1"})["outputs"], "numbers")[3], "[1,3,2]"_json);
    EXPECT_EQ(column(meshOf(4, {"--draw", "2"})["outputs"], "numbers"), "[[0,3,2], [0,3,2], [0,3,2]]"_json);
    EXPECT_EQ(meshOf(1)["indices"], "[0,1,2,3,-1,6,7,8,3,4,5]"_json);
}

}  // namespace gpuscope::test
