"""Each message of the protocol, as a question to the service."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Protocol, TypeVar, get_args

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing.code_completion import Kind
from tomlplay.devtools.editing.coloring import Style
from tomlplay.devtools.editing.files import Edit, Range
from tomlplay.devtools.editing.outline import Heading
from tomlplay.devtools.lsp.documents import path_of
from tomlplay.devtools.lsp.server import Server
from tomlplay.graphics.colors import color_text

T = TypeVar("T")

_ALLOW_PLUGIN = "tomlplay.allowPlugin"
_STYLES = list(get_args(Style))
_SHIFTS = (24, 16, 8, 0)  # of red, green, blue and alpha in a packed colour
_KINDS: dict[Kind, lsp.CompletionItemKind] = {
    "key": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.EnumMember,
    "variable": lsp.CompletionItemKind.Variable,
    "field": lsp.CompletionItemKind.Field,
    "function": lsp.CompletionItemKind.Function,
    "method": lsp.CompletionItemKind.Method,
    "prefab": lsp.CompletionItemKind.Class,
    "keyword": lsp.CompletionItemKind.Keyword,
    "file": lsp.CompletionItemKind.File,
    "color": lsp.CompletionItemKind.Color,
}
_SYMBOLS = {
    "": lsp.SymbolKind.Namespace,
    "prefabs": lsp.SymbolKind.Class,
    "scenes": lsp.SymbolKind.Module,
    "rules": lsp.SymbolKind.Event,
    "vars": lsp.SymbolKind.Variable,
    "timers": lsp.SymbolKind.Variable,
    "data": lsp.SymbolKind.Constant,
    "formulas": lsp.SymbolKind.Function,
    "actions": lsp.SymbolKind.Function,
    "input": lsp.SymbolKind.Key,
}


class _AtPosition(Protocol):
    text_document: lsp.TextDocumentIdentifier
    position: lsp.Position


def add_features(server: Server) -> None:
    """pygls gives the server to a handler whose first parameter is called `ls`."""
    legend = lsp.SemanticTokensLegend(_STYLES, [])
    for method, handler, options in (
        (lsp.INITIALIZED, _initialized, None),
        (lsp.SHUTDOWN, _shut_down, None),
        (lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, _folders_changed, None),
        (lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, _disk_changed, None),
        (lsp.TEXT_DOCUMENT_DID_OPEN, _opened, None),
        (lsp.TEXT_DOCUMENT_DID_CHANGE, _changed, None),
        (lsp.TEXT_DOCUMENT_DID_SAVE, _saved, None),
        (lsp.TEXT_DOCUMENT_DID_CLOSE, _closed, None),
        (lsp.TEXT_DOCUMENT_COMPLETION, _complete, lsp.CompletionOptions(list(".{('\"/"))),
        (lsp.TEXT_DOCUMENT_HOVER, _hover, None),
        (lsp.TEXT_DOCUMENT_SIGNATURE_HELP, _signature, lsp.SignatureHelpOptions(list("(,"))),
        (lsp.TEXT_DOCUMENT_DEFINITION, _definitions, None),
        (lsp.TEXT_DOCUMENT_REFERENCES, _references, None),
        (lsp.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename, None),
        (lsp.TEXT_DOCUMENT_RENAME, _rename, None),
        (lsp.TEXT_DOCUMENT_CODE_ACTION, _fixes, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])),
        (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _outline, None),
        (lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _highlights, legend),
        (lsp.TEXT_DOCUMENT_DOCUMENT_COLOR, _swatches, None),
        (lsp.TEXT_DOCUMENT_COLOR_PRESENTATION, _spell_color, None),
    ):
        server.feature(method, options)(handler)
    server.command(_ALLOW_PLUGIN)(_allow_plugin)


def _can(ls: Server, capability: str) -> bool:
    with suppress(AttributeError):  # an editor leaves out whole tables
        return bool(attrgetter(capability)(ls.client_capabilities))
    return False


def _initialized(ls: Server, params: lsp.InitializedParams) -> None:
    ls.documents.codec = ls.workspace.position_codec
    _folders_changed(ls, params)
    if _can(ls, "workspace.did_change_watched_files.dynamic_registration"):
        everything = {"watchers": [{"globPattern": "**/*.*"}]}
        wanted = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, everything)
        ls.client_register_capability(lsp.RegistrationParams([wanted]))


def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True


def _folders_changed(ls: Server, params: object) -> None:
    uris = [folder.uri for folder in ls.workspace.folders.values()] or filter(None, [ls.workspace.root_uri])
    ls.service.roots = list(map(path_of, uris))
    ls.check_soon()


def _disk_changed(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    paths = (path_of(change.uri) for change in params.changes)
    if any(path not in ls.documents.open and ".git" not in path.parts for path in paths):
        _saved(ls, params)


def _saved(ls: Server, params: object) -> None:
    """Not every editor tells of new files, so a save is also the time to look for them."""
    ls.service.note_disk_change()
    ls.check_soon()


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    ls.service.set_text(ls.documents.note(document.uri, document.version), document.text)
    ls.check_soon()


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.collector.postpone()
    document = params.text_document
    for change in params.content_changes[-1:]:
        ls.service.set_text(ls.documents.note(document.uri, document.version), change.text)
    ls.check_soon(is_typing=True)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.service.close(path := path_of(uri := params.text_document.uri))
    ls.documents.open.pop(path, None)
    if ls.problems.pop(path, None):
        ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
    ls.check_soon()


def _allow_plugin(ls: Server, path: str, digest: str) -> None:
    ls.allowed.add((Path(path), digest))
    _saved(ls, None)


async def _path(ls: Server, document: lsp.TextDocumentIdentifier) -> Path:
    ls.collector.postpone()
    await ls.wait_for_check(path := path_of(document.uri))
    return path


async def _place(ls: Server, params: _AtPosition) -> tuple[Path, int]:
    path = await _path(ls, params.text_document)
    return path, ls.documents.offset(ls.service.file(path), params.position)


async def _about_name(ls: Server, params: _AtPosition, ask: Callable[[Path, int], T]) -> T:
    """A name that has only just been typed is known after the check that is under way."""
    if not (found := ask(*await _place(ls, params))):
        await ls.wait_for_check()
        found = ask(*await _place(ls, params))
    return found


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


async def _complete(ls: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    path, offset = await _place(ls, params)
    start, end, items = ls.service.complete(path, offset)
    # Given both ranges, an editor keeps what follows the cursor unless its user asks. That may be a closing quote,
    # if keys were typed between the editor's question and its sending of the text.
    typed, whole = (ls.documents.range(Range(ls.service.file(path), start, stop)) for stop in (offset, end))
    can_choose = _can(ls, "text_document.completion.completion_item.insert_replace_support") and start <= offset <= end
    return [
        lsp.CompletionItem(
            item.label,
            kind=_KINDS[item.kind],
            detail=item.detail or None,
            documentation=_markdown(item.about) if item.about else None,
            sort_text=f"{number:05}",
            text_edit=lsp.InsertReplaceEdit(item.text, typed, whole) if can_choose else lsp.TextEdit(whole, item.text),
        )
        for number, item in enumerate(items)
    ]


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    found = await _about_name(ls, params, ls.service.hover)
    return lsp.Hover(_markdown(found.markdown), ls.documents.range(found.range)) if found else None


async def _signature(ls: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    if (found := ls.service.signature(*await _place(ls, params))) is None:
        return None
    label, spans = found.signature.label, found.signature.parameters
    units = ((ls.documents.units(label[:start]), ls.documents.units(label[:end])) for start, end in spans)
    shown = lsp.SignatureInformation(label, _markdown(found.signature.about), [*map(lsp.ParameterInformation, units)])
    return lsp.SignatureHelp([shown], 0, len(spans) if found.active is None else found.active)


async def _definitions(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    return list(map(ls.documents.location, await _about_name(ls, params, ls.service.definitions)))


async def _references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    await ls.wait_for_check()  # or those that have just been typed would be missed
    found = ls.service.references(*await _place(ls, params), with_definitions=params.context.include_declaration)
    return list(map(ls.documents.location, found))


def _refusal(fault: Fault) -> JsonRpcException:
    return JsonRpcException("; ".join(filter(None, (fault.message, fault.hint))), lsp.LSPErrorCodes.RequestFailed)


async def _prepare_rename(ls: Server, params: lsp.PrepareRenameParams) -> lsp.Range:
    await ls.wait_for_check()
    try:
        return ls.documents.range(ls.service.name_to_rename(*await _place(ls, params)))
    except Fault as fault:
        raise _refusal(fault) from None


async def _rename(ls: Server, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    (path, offset), before = await _place(ls, params), dict(ls.documents.open)
    try:
        edits = await ls.in_turn(lambda: ls.service.rename(path, offset, params.new_name))
    except Fault as fault:
        raise _refusal(fault) from None
    if any(ls.documents.open.get(other, then) != then for other, then in before.items()):
        raise JsonRpcException("the text has changed meanwhile", lsp.LSPErrorCodes.ContentModified)
    return _workspace_edit(ls, edits)


def _workspace_edit(ls: Server, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
    changes = defaultdict(list)
    for where, text in edits:
        changes[ls.documents.uri_of(where.file.path)].append(lsp.TextEdit(ls.documents.range(where), text))
    return lsp.WorkspaceEdit(dict(changes))


async def _fixes(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    """For the faults on the lines asked about, since in some editors the cursor is seldom just on the word."""
    path, kind, actions = await _path(ls, params.text_document), lsp.CodeActionKind.QuickFix, list[lsp.CodeAction]()
    text = ls.service.file(path).text
    if any(problem.range.file.text != text for problem in ls.problems.get(path, ())):
        await ls.wait_for_check()
    for problem in ls.problems.get(path, ()):
        shown = ls.diagnostic(problem)
        if params.range.start.line <= shown.range.start.line <= params.range.end.line:
            for title, edits in problem.fixes:
                actions.append(lsp.CodeAction(title, kind, [shown], True, edit=_workspace_edit(ls, edits)))
            if problem.plugin:
                title = f"Run {problem.plugin[0].name}, as it is now, until the editor closes"
                command = lsp.Command(title, _ALLOW_PLUGIN, arguments=[str(problem.plugin[0]), problem.plugin[1]])
                actions.append(lsp.CodeAction(title, kind, [shown], command=command))
    return actions


async def _outline(ls: Server, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    def symbol(heading: Heading) -> lsp.DocumentSymbol:
        kind, ranges = _SYMBOLS.get(heading.table, lsp.SymbolKind.Object), (heading.whole, heading.key)
        name = heading.name if heading.name.strip() else '""'  # the protocol has no blank names
        whole, key = map(ls.documents.range, ranges)
        return lsp.DocumentSymbol(name, kind, whole, key, children=list(map(symbol, heading.children)))

    return list(map(symbol, ls.service.outline(await _path(ls, params.text_document))))


async def _highlights(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    data, last = list[int](), lsp.Position(0, 0)
    for where, style in ls.service.highlights(await _path(ls, params.text_document)):
        at = ls.documents.position(where.file, where.start)
        step = at.character - last.character * (at.line == last.line)
        data += at.line - last.line, step, ls.documents.units(where.text), _STYLES.index(style), 0
        last = at
    return lsp.SemanticTokens(data)


async def _swatches(ls: Server, params: lsp.DocumentColorParams) -> list[lsp.ColorInformation]:
    return [
        lsp.ColorInformation(ls.documents.range(where), lsp.Color(*((color >> shift & 255) / 255 for shift in _SHIFTS)))
        for where, color in ls.service.swatches(await _path(ls, params.text_document))
    ]


def _spell_color(ls: Server, params: lsp.ColorPresentationParams) -> list[lsp.ColorPresentation]:
    parts = params.color.red, params.color.green, params.color.blue, params.color.alpha
    packed = sum(round(min(max(part, 0), 1) * 255) << shift for part, shift in zip(parts, _SHIFTS, strict=True))
    return [lsp.ColorPresentation(color_text(packed))]
