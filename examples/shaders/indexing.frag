#version 150
// A local array and an array of matrices, both indexed at run time.
uniform mat4 transforms[3];
uniform int pick;
in vec4 position;
out vec4 colour;

void main() {
    float weights[5] = float[](position.x, 0.25, position.y, 0.75, position.z);
    colour = transforms[pick] * position * weights[int(position.w)];
}
