// @ts-check
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * Hands back an Active Server Page, which starts with a tag, and a list of settings.
 * @param {vscode.TextDocument} document
 */
function releaseForeign(document) {
  if (document.languageId === "weave-aspect" && /^\s*</.test(document.getText())) {
    vscode.languages.setTextDocumentLanguage(document, "html");
  } else if (document.languageId === "weave-environment" && /^\s*(#|(export )?\w+=)/.test(document.getText())) {
    vscode.languages.setTextDocumentLanguage(document, "properties");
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

/** The server's command for each of the palette. */
const COMMANDS = {
  "weave.openWoven": "weave.showWoven",
  "weave.checkHere": "weave.check",
  "weave.cancel": "weave.cancelCheck",
};

/**
 * Sends a command of the server about the place of the cursor.
 * @param {string} command
 * @param {vscode.TextEditor} editor
 */
function executeAtCursor(command, { document, selection }) {
  const { line, character } = selection.active;
  vscode.commands
    .executeCommand(command, document.uri.toString(), { line, character })
    .then(undefined, (/** @type {Error} */ error) => vscode.window.showErrorMessage(error.message));
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  vscode.workspace.textDocuments.forEach(releaseForeign);
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(releaseForeign));
  for (const [own, command] of Object.entries(COMMANDS)) {
    context.subscriptions.push(
      vscode.commands.registerTextEditorCommand(own, (editor) => executeAtCursor(command, editor)),
    );
  }
  const languages = ["promela", "weave-aspect", "weave-environment"].map((language) => ({ language }));
  const settings = vscode.workspace.getConfiguration("weave");
  client = new LanguageClient(
    "weave",
    { command: settings.get("command", "weave"), args: ["lsp"] },
    {
      documentSelector: [...languages, { pattern: "**/weave.toml" }],
      initializationOptions: settings,
      synchronize: { configurationSection: "weave" },
      middleware: { executeCommand },
    },
  );
  await client.start();
}

module.exports = { activate, deactivate: () => client?.stop() };
