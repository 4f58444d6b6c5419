"""Messages that cannot be understood, where pygls would end or leave the editor waiting."""

import io
from typing import Any

from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

_LONGEST_MESSAGE = 1 << 28  # bytes


class Incoming(io.BufferedReader):
    def read(self, size: int | None = -1, /) -> bytes:
        """Room is made for the length that a header claims, so one past belief is taken for a message of nonsense."""
        return b"?" if size and size > _LONGEST_MESSAGE else super().read(size)


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=error.to_response_error())
            raise
