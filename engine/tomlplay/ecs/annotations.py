"""The types with which plugins annotate fields and parameters. `annotations.pyi` says what a type checker sees."""

from typing import Annotated, TypeVar

from tomlplay.schema import types
from tomlplay.schema.declarations import SHARED, Entity

T = TypeVar("T")

Number = Annotated[float, types.NUMBER]
"""A float. A column of them is `Floats`."""
Flag = Annotated[bool, types.BOOL]
"""A bool. A column of them is a `Mask`."""
Text = Annotated[str, types.TEXT]
"""Any text. A column of them is an array of `str` objects."""
Vector = Annotated[tuple[float, float], types.VECTOR]
"""A point or direction, with `x` and `y`. In a component each of those is a column."""
Size = Annotated[tuple[float, float], types.SIZE]
"""A `Vector` that cannot be negative, and for which one number stands for both sides."""
Color = Annotated[int, types.COLOR]
"""A colour. It is written as text, and systems see it packed as 0xRRGGBBAA; a column is of uint32."""
Timer = Annotated[float, types.TIMER]
"""A length of time. Games and defaults give it in seconds, and systems see whole ticks."""
Image = Annotated[str, types.Symbol("image")]
"""The name of a picture file, which is checked on loading. A column of them is `Names`."""
Sound = Annotated[str, types.Symbol("sound")]
"""The name of a sound file, which is checked on loading. A column of them is `Names`."""
Font = Annotated[str, types.FONT]
"""One of `fonts.FONTS`, or the name of a TTF or OTF file, which is checked on loading. A column of them is `Names`."""
File = Annotated[str, types.Symbol("file")]
"""The name of any file of the game, for `GamePlan.find_asset`. A column of them is `Names`."""
ActionName = Annotated[str, types.Symbol("action")]
"""The name of one of the game's input actions. A column of them is `Names`."""
SceneName = Annotated[str, types.Symbol("scene")]
"""The name of one of the game's scenes. A column of them is `Names`."""
PrefabName = Annotated[str, types.PREFAB]
"""The name of one of the game's prefabs. A column of them is `Names`."""
Choice = Annotated[T, "choice"]
"""`Choice[Literal["box", "circle"]]` is that `Literal`, whose column a type checker knows to be `Names`."""
Shared = Annotated[T, SHARED]
"""`Shared[list[float]]` is a component's list or dict that never changes. Rows share it, so its column is `Names`."""
Reference = Annotated[Entity, types.ENTITY]
"""A field that holds an entity's id, or 0 for none, which a default writes as `None`. A column of them is `Ints`."""
AnyValue = Annotated[object, types.ANY]
"""A number, bool, text or vector, whichever the game writes."""
Condition = Annotated[bool, types.CONDITION]
"""In settings: code like a rule's `when`, which is worked out each time it is read."""
Actions = Annotated[object, types.ACTIONS]
"""In settings: code like a rule's `do`. Reading it gives a function, which runs it."""
Each = Annotated[object, types.EACH]
"""In settings: code like a rule's `each`, which binds entities for the other keys. See `Settings.for_each`."""
Variable = Annotated[object, types.VARIABLE]
"""In settings: the name of a var, which is read and assigned through this field."""
