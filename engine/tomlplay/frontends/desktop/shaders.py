"""The shaders. A sprite is one vertex, which the geometry shader makes a quad, or drops if it is out of view.

Under software OpenGL nearly all of a frame goes on fragments, so the fragment shader comes in variants that do only
what a draw call's sprites need. All variants draw a given sprite alike.
"""

from pyglet.graphics.shader import Shader, ShaderProgram

from tomlplay.frontends.desktop.quads import ADDITIVE, CIRCLE, FLIP_X, FLIP_Y, PIXELATED, REPEAT, WEDGE
from tomlplay.frontends.desktop.snapping import HALF

PICTURE, FILTER, SHAPE = 1, 2, 4
EVERYTHING = PICTURE | FILTER | SHAPE
SAME_SIZE = 0.01
"""Pixels. A picture that shows this near to its own size is put on whole pixels: sharper, and with no filtering."""

ATTRIBUTES = {
    "x": "f", "y": "f", "width": "f", "height": "f", "scale": "f", "angle": "f", "opacity": "f", "frame": "f",
    "outline": "f", "radius": "f", "color": "I", "picture": "i", "flags": "i",
}  # fmt: skip
"""Each attribute's type, as pyglet and numpy both spell it."""

_INPUTS = "\n".join(
    f"layout(location = {location}) in {dict(f='float', I='uint', i='int')[code]} {name};"  # noqa: C408
    for location, (name, code) in enumerate(ATTRIBUTES.items())
)
_SPRITE = """Sprite {
    vec4 box;    // centre and half size, in pixels
    vec4 cell;   // the frame's corner and size, in texels; no size for a plain shape
    vec4 tint;   // premultiplied
    vec4 shape;  // corner radius (under 0 for an ellipse), outline, and the direction of the x axis
    vec4 fill;   // one copy of the picture in pixels (under 0 to flip it), pixelated, soft edge (-1 for a wedge)
}"""

_VERTEX = f"""{_INPUTS}
uniform vec3 placing;  // the pixel of the point (0, 0), and pixels for each unit
uniform sampler2D table;
out {_SPRITE} sprite;

vec4 entry(int index) {{ return texelFetch(table, ivec2(index & 1023, index >> 10), 0); }}
bool has(int flag) {{ return (flags & flag) != 0; }}

void main() {{
    vec4 sheet = entry(picture);
    vec2 natural = entry(picture + 1).zw;
    float zoom = abs(scale) * placing.z;
    vec2 size = vec2(width < 0.0 ? natural.x : width, height < 0.0 ? natural.y : height) * zoom;
    vec2 centre = vec2(x, y) * placing.z + placing.xy;
    vec2 copy = max(has({REPEAT}) ? natural * zoom : size, 1e-6);
    bool pictured = picture != 0, upright = angle == 0.0;

    vec2 shrink = natural / copy;
    int level = has({PIXELATED}) ? 0 : int(clamp(log2(max(min(shrink.x, shrink.y), 1.0)) + 0.2, 0.0, sheet.z - 1.0));
    vec4 cell = entry(picture + 1 + level);
    float index = floor(mod(floor(frame) + 0.5, sheet.y));
    float row = floor((index + 0.5) / sheet.x);
    cell.xy += vec2(index - row * sheet.x, row) * (cell.zw + 2.0);

    vec4 rgba = vec4((uvec4(color) >> uvec4(24u, 16u, 8u, 0u)) & 255u) / 255.0;
    float alpha = size.x > 0.0 && size.y > 0.0 ? rgba.a * clamp(opacity, 0.0, 1.0) : 0.0;
    float rim = max(outline, 0.0) * zoom;
    if (!pictured) {{
        // What is thinner than a pixel is drawn one pixel thick and fainter, so that it does not flicker.
        alpha *= min(size.x, 1.0) * min(size.y, 1.0);
        size = max(size, 1.0);
    }}
    bool exact = all(lessThan(abs(copy - cell.zw), vec2({SAME_SIZE})));
    if (upright && (pictured ? exact : !has({CIRCLE}))) {{
        vec2 low = floor(centre - size / 2.0 + {HALF});
        size = pictured && !has({REPEAT}) ? cell.zw : floor(centre + size / 2.0 + 0.505) - low;
        centre = low + size / 2.0;
        rim = rim > 0.0 ? max(round(rim), 1.0) : 0.0;
    }}

    bool soft = has({CIRCLE}) || radius > 0.0 || rim > 0.0 || !(upright || pictured);
    float corner = has({CIRCLE}) ? -1.0 : clamp(radius * zoom, 0.0, min(size.x, size.y) / 2.0);
    float turn = radians(mod(angle, 360.0));
    vec2 flip = vec2(has({FLIP_X}) ? -1.0 : 1.0, has({FLIP_Y}) ? -1.0 : 1.0);
    sprite.box = vec4(centre, size / 2.0);
    sprite.cell = cell;
    sprite.tint = vec4(rgba.rgb, has({ADDITIVE}) ? 0.0 : 1.0) * alpha;
    sprite.shape = vec4(corner, rim, upright ? vec2(1.0, 0.0) : vec2(cos(turn), sin(turn)));
    sprite.fill = vec4(copy * flip, float(has({PIXELATED})), has({WEDGE}) ? -1.0 : float(soft));
}}
"""

# Each value that passes to the fragments costs time for every triangle, so a variant declares only its own.
_VARYINGS = """
flat {0} vec4 tint;
#if PICTURE
{0} vec3 texel;  // z is 0 for a plain shape, 1 for a smooth picture, 2 for a pixelated one
#endif
#if SHAPE
{0} vec2 local;  // pixels from the centre, along the sprite's own axes
flat {0} vec4 edge;  // half size, corner radius, outline
#endif
#if PICTURE && SHAPE
flat {0} vec4 cell;
#endif
"""

_GEOMETRY = f"""
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
uniform vec2 surface;  // in pixels
in {_SPRITE} sprites[];
{_VARYINGS.format("out")}
void main() {{
    vec4 box = sprites[0].box, shape = sprites[0].shape, fill = sprites[0].fill, frame = sprites[0].cell;
    vec2 extent = box.zw + max(fill.w, 0.005);  // a hair more, so that rounding opens no seam between tiles
    bool near = all(lessThan(abs(box.xy - surface / 2.0), surface / 2.0 + length(extent)));
    if (!near || sprites[0].tint == vec4(0.0)) return;
    for (int index = 0; index < 4; index++) {{
        if (fill.w < 0.0 && index == int(fill.x < 0.0) + 2 * int(fill.y < 0.0)) continue;
        vec2 corner = (vec2(index & 1, index >> 1) * 2.0 - 1.0) * extent;
        vec2 pixel = box.xy + corner.x * shape.zw + corner.y * vec2(-shape.w, shape.z);
        gl_Position = vec4((pixel / surface * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
        tint = sprites[0].tint;
#if PICTURE
        // A square texel's edge often lies on a pixel's centre, where rounding noise would make it flicker.
        vec2 copies = ((corner + 0.013 * fill.z) * sign(fill.xy) + box.zw) / abs(fill.xy);
        texel = vec3(frame.xy + copies * frame.zw, frame.z > 0.0 ? 1.0 + fill.z : 0.0);
#endif
#if SHAPE
        local = corner;
        edge = vec4(box.zw + 1.0 - fill.w, shape.xy);
#endif
#if PICTURE && SHAPE
        cell = frame;
#endif
        EmitVertex();
    }}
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


def compile_variant(needs: int) -> ShaderProgram:
    """The program for sprites with these needs."""
    switches = {"PICTURE": PICTURE, "FILTER": FILTER, "SHAPE": SHAPE}
    head = "#version 330 core\n" + "".join(f"#define {name} {needs & bit}\n" for name, bit in switches.items())
    program = ShaderProgram(
        Shader(head + _VERTEX, "vertex"), Shader(head + _GEOMETRY, "geometry"), Shader(head + _FRAGMENT, "fragment")
    )
    program["table"] = 1
    return program
