// Starts `tomlplay lsp`, which does all the work.

const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SETTING = "tomlplay.path";
let client;

async function start(context) {
  const command = workspace.getConfiguration().get(SETTING);
  // Windows looks for a command in the working folder first, so that must not be one that a stranger made.
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "toml" }));
  client = new LanguageClient("tomlplay", "tomlplay", server, { documentSelector });
  try {
    await client.start();
  } catch {
    offerSetting(command);
  }
}

async function offerSetting(command) {
  if (await window.showErrorMessage(`"${command} lsp" could not be run. Say where tomlplay is.`, "Open the setting")) {
    await commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}

async function stop() {
  if (client?.isRunning()) await client.dispose();
}

exports.activate = (context) => {
  const restart = () => stop().then(() => start(context));
  context.subscriptions.push(
    commands.registerCommand("tomlplay.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && restart()),
  );
  return start(context);
};
exports.deactivate = stop;
