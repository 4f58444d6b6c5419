"""An action of `input` is its keys, or a table that holds them. Either form can be merged over the other."""

from dataclasses import replace

from tomlplay.loading.files.tree import Node


def with_whole_actions(root: Node) -> Node:
    """Keys alone keep the rest of the table that they replaced, and a table with no keys keeps those before it."""
    actions = {name: whole for name, node in root.entries("input").items() if (whole := _whole(node)) is not node}
    if not actions:
        return root
    table = root.value["input"]
    return replace(root, value=root.value | {"input": replace(table, value=table.value | actions)})


def _whole(action: Node) -> Node:
    parts: dict[str, Node] = {}
    for step in action.history():
        if step.value is False:
            parts = {}
        else:
            parts |= step.value if isinstance(step.value, dict) else {"keys": step}
    is_plain = parts.keys() == {"keys"} and parts["keys"] is action
    return action if is_plain or parts == action.value else replace(action, value=parts)


def keys_of(action: Node) -> Node | None:
    return action.entries().get("keys") if isinstance(action.value, dict) else action
