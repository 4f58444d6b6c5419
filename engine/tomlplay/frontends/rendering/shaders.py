"""The shaders. They are both GLSL 330 and GLSL ES 300, which WebGL 2 takes.

A vertex holds only its number, and reads its sprite from a texture. WebGL has no geometry shaders, and software
rasterisers draw instances many times more slowly.

Under software OpenGL nearly all of a frame goes on fragments, so the fragment shader comes in variants that do only
what a draw call's sprites need. All variants draw a given sprite alike.
"""

from tomlplay.frontends.rendering.quads import ADDITIVE, CIRCLE, FLIP_X, FLIP_Y, PIXELATED, REPEAT, WEDGE
from tomlplay.frontends.rendering.snapping import HALF

PICTURE, FILTER, SHAPE = 1, 2, 4
EVERYTHING = PICTURE | FILTER | SHAPE
SAME_SIZE = 0.01
"""Pixels. A picture that shows this near to its own size is put on whole pixels: sharper, and with no filtering."""

ATTRIBUTES = {
    "x": "f", "y": "f", "width": "f", "height": "f", "scale": "f", "angle": "f", "opacity": "f", "frame": "f",
    "outline": "f", "radius": "f", "color": "I", "picture": "i", "flags": "i",
}  # fmt: skip
"""Each attribute's type, as numpy spells it."""
ROW_WORDS = 2048
"""The width of the texture that holds a draw call's sprites. Every card takes this."""

_READS = {"f": "float {} = uintBitsToFloat({});", "I": "uint {} = {};", "i": "int {} = int({});"}
_ATTRIBUTES = "\n    ".join(
    _READS[code].format(name, f"word(sources[{index}])") for index, (name, code) in enumerate(ATTRIBUTES.items())
)

# Each value that passes to the fragments costs time for every triangle, so a variant declares only its own.
_VARYINGS = """
flat {0} vec4 tint;
#if PICTURE
{0} vec3 texel;  // z is 0 for a plain shape, 1 for a smooth picture, 2 for a pixelated one
#endif
#if SHAPE
{0} vec2 local;  // pixels from the centre, along the sprite's own axes
flat {0} vec4 edge;  // half size, corner radius (under 0 for an ellipse), outline
#endif
#if PICTURE && SHAPE
flat {0} vec4 cell;
#endif
"""

_VERTEX = f"""
layout(location = 0) in int vertex;
uniform ivec2 span;  // the sprite of the first vertex, and how many sprites there are
uniform ivec2 sources[{len(ATTRIBUTES)}];
uniform vec3 placing;  // the pixel of the point (0, 0), and pixels for each unit
uniform vec2 surface;  // in pixels
uniform highp sampler2D table;
uniform highp usampler2D words;
{_VARYINGS.format("out")}
int sprite() {{ return span.x + (vertex >> 2); }}
uint word(ivec2 source) {{
    if (source.y == 0) return uint(source.x);
    uint at = uint(source.x + min(sprite(), span.y - 1));
    return texelFetch(words, ivec2(at % {ROW_WORDS}u, at / {ROW_WORDS}u), 0).x;
}}
vec4 entry(int index) {{ return texelFetch(table, ivec2(index & 1023, index >> 10), 0); }}
#define has(flag) ((flags & flag) != 0)

void main() {{
    {_ATTRIBUTES}
    vec4 sheet = entry(picture);
    vec2 natural = entry(picture + 1).zw;
    float zoom = abs(scale) * placing.z;
    vec2 size = vec2(width < 0.0 ? natural.x : width, height < 0.0 ? natural.y : height) * zoom;
    vec2 centre = vec2(x, y) * placing.z + placing.xy;
    vec2 copy = max(has({REPEAT}) ? natural * zoom : size, 1e-6);
    bool pictured = picture != 0, upright = angle == 0.0;

    vec2 shrink = natural / copy;
    int level = has({PIXELATED}) ? 0 : int(clamp(log2(max(min(shrink.x, shrink.y), 1.0)) + 0.2, 0.0, sheet.z - 1.0));
    vec4 cut = entry(picture + 1 + level);  // the frame's corner and size, in texels; no size for a plain shape
    float index = floor(mod(floor(frame) + 0.5, sheet.y));
    float row = floor((index + 0.5) / sheet.x);
    cut.xy += vec2(index - row * sheet.x, row) * (cut.zw + 2.0);

    vec4 rgba = vec4((uvec4(color) >> uvec4(24u, 16u, 8u, 0u)) & 255u) / 255.0;
    float alpha = size.x > 0.0 && size.y > 0.0 ? rgba.a * clamp(opacity, 0.0, 1.0) : 0.0;
    float rim = max(outline, 0.0) * zoom;
    if (!pictured) {{
        // What is thinner than a pixel is drawn one pixel thick and fainter, so that it does not flicker.
        alpha *= min(size.x, 1.0) * min(size.y, 1.0);
        size = max(size, 1.0);
    }}
    bool exact = all(lessThan(abs(copy - cut.zw), vec2({SAME_SIZE})));
    if (upright && (pictured ? exact : !has({CIRCLE}))) {{
        vec2 low = floor(centre - size / 2.0 + {HALF});
        size = pictured && !has({REPEAT}) ? cut.zw : floor(centre + size / 2.0 + 0.505) - low;
        centre = low + size / 2.0;
        rim = rim > 0.0 ? max(round(rim), 1.0) : 0.0;
    }}

    bool soft = has({CIRCLE}) || radius > 0.0 || rim > 0.0 || !(upright || pictured);
    float margin = has({WEDGE}) ? -1.0 : float(soft), pixelated = float(has({PIXELATED}));
    float turn = radians(mod(angle, 360.0));
    vec2 axis = upright ? vec2(1.0, 0.0) : vec2(cos(turn), sin(turn));
    vec2 flip = vec2(has({FLIP_X}) ? -1.0 : 1.0, has({FLIP_Y}) ? -1.0 : 1.0);
    tint = vec4(rgba.rgb, has({ADDITIVE}) ? 0.0 : 1.0) * alpha;

    int which = vertex & 3;
    if (has({WEDGE}) && which == int(has({FLIP_X})) + 2 * int(has({FLIP_Y}))) which ^= 1;  // one triangle collapses
    vec2 extent = size / 2.0 + max(margin, 0.005);  // a hair more, so that rounding opens no seam between tiles
    vec2 corner = (vec2(which & 1, which >> 1) * 2.0 - 1.0) * extent;
    vec2 pixel = centre + corner.x * axis + corner.y * vec2(-axis.y, axis.x);
    bool near = all(lessThan(abs(centre - surface / 2.0), surface / 2.0 + length(extent)));
    bool shown = near && tint != vec4(0.0) && sprite() < span.y;
    gl_Position = vec4(shown ? (pixel / surface * 2.0 - 1.0) * vec2(1.0, -1.0) : vec2(0.0), 0.0, 1.0);
#if PICTURE
    // A square texel's edge often lies on a pixel's centre, where rounding noise would make it flicker.
    vec2 copies = ((corner + 0.013 * pixelated) * flip + size / 2.0) / copy;
    texel = vec3(cut.xy + copies * cut.zw, cut.z > 0.0 ? 1.0 + pixelated : 0.0);
#endif
#if SHAPE
    local = corner;
    float rounding = has({CIRCLE}) ? -1.0 : clamp(radius * zoom, 0.0, min(size.x, size.y) / 2.0);
    edge = vec4(size / 2.0 + 1.0 - margin, rounding, rim);
#endif
#if PICTURE && SHAPE
    cell = cut;
#endif
}}
"""

_FRAGMENT = f"""
uniform sampler2D page;
{_VARYINGS.format("in")}
out vec4 result;

void main() {{
    result = tint;
#if PICTURE
    vec2 at = texel.xy;
#if SHAPE
    at = cell.xy + mod(at - cell.xy, max(cell.zw, 1.0));
#endif
#if FILTER
    vec4 ink = textureLod(page, (texel.z > 1.5 ? floor(at) + 0.5 : at) / vec2(textureSize(page, 0)), 0.0);
#else
    vec4 ink = texelFetch(page, ivec2(at), 0);
#endif
    result *= texel.z > 0.5 ? ink : vec4(1.0);
#endif
#if SHAPE
    vec2 past = abs(local) - edge.xy + edge.z;
    float box = length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - edge.z;
    vec2 unit = (abs(local) + 1e-3) / edge.xy;
    float radii = length(unit);
    float outside = edge.z < 0.0 ? radii * (radii - 1.0) / length(unit / edge.xy) : box;
    result *= clamp(0.5 - outside, 0.0, 1.0) - (edge.w > 0.0 ? clamp(0.5 - outside - edge.w, 0.0, 1.0) : 0.0);
#endif
}}
"""


def variant(needs: int, version: str) -> tuple[str, str]:
    """The vertex and the fragment shader for sprites with these needs."""
    switches = {"PICTURE": PICTURE, "FILTER": FILTER, "SHAPE": SHAPE}
    head = f"#version {version}\nprecision highp float;\nprecision highp int;\n"
    head += "".join(f"#define {name} {needs & bit}\n" for name, bit in switches.items())
    return head + _VERTEX, head + _FRAGMENT
