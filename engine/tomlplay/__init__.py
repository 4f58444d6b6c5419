"""tomlplay's public API, which `tomlplay.api` lists.

It is loaded on first use, so that `tomlplay --help` and a mistyped command need not wait for the whole engine.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tomlplay.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        api = importlib.import_module("tomlplay.api")
        globals().update({public: getattr(api, public) for public in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'tomlplay' has no attribute '{name}'", name=name, obj=api)
        return globals()[name]

    def __dir__() -> list[str]:
        return __getattr__("__all__")
