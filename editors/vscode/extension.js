// @ts-check
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * Hands an Active Server Page back to HTML. Those start with a tag, as no aspect does.
 * @param {vscode.TextDocument} document
 */
function releaseWebPage(document) {
  if (document.languageId === "weave-aspect" && document.getText().trimStart().startsWith("<")) {
    vscode.languages.setTextDocumentLanguage(document, "html");
  }
}

/**
 * Shows all the matches in place, where the server could only jump to one.
 * @param {string} command
 * @param {any[]} parameters
 * @param {import("vscode-languageclient").ExecuteCommandSignature} next
 */
async function executeCommand(command, parameters, next) {
  if (command !== "weave.showMatches") {
    return next(command, parameters);
  }
  const uri = vscode.Uri.parse(parameters[0]);
  const position = new vscode.Position(parameters[1].line, parameters[1].character);
  const locations = await vscode.commands.executeCommand("vscode.executeImplementationProvider", uri, position);
  return vscode.commands.executeCommand("editor.action.showReferences", uri, position, locations);
}

/** @param {vscode.TextEditor} editor */
function openWoven({ document, selection }) {
  const { line, character } = selection.active;
  vscode.commands
    .executeCommand("weave.showWoven", document.uri.toString(), { line, character })
    .then(undefined, (/** @type {Error} */ error) => vscode.window.showErrorMessage(error.message));
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  vscode.workspace.textDocuments.forEach(releaseWebPage);
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(releaseWebPage),
    vscode.commands.registerTextEditorCommand("weave.openWoven", openWoven),
  );
  const settings = vscode.workspace.getConfiguration("weave");
  client = new LanguageClient(
    "weave",
    { command: settings.get("command", "weave"), args: ["lsp"] },
    {
      documentSelector: [{ language: "promela" }, { language: "weave-aspect" }],
      initializationOptions: settings,
      synchronize: { configurationSection: "weave" },
      middleware: { executeCommand },
    },
  );
  await client.start();
}

module.exports = { activate, deactivate: () => client?.stop() };
