// Starts `xb99 lsp` and `xb99 dap`, which do all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGE = "xbasic";

const program = () => vscode.workspace.getConfiguration("xb99").get("path", "xb99");
const options = () => vscode.workspace.getConfiguration("xb99").get("options", /** @type {string[]} */ ([]));

async function renumber() {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const answer = await vscode.window.showInputBox({
    prompt: "The first number, and the step",
    value: "100,10",
    validateInput: (text) => (/^\s*\d+\s*,\s*\d+\s*$/.test(text) ? null : "Give two numbers, such as 100,10"),
  });
  if (uri && answer) {
    await vscode.commands.executeCommand("xb99.renumber", uri.toString(), ...answer.split(",").map(Number));
  }
}

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const server = { command: program(), args: ["lsp", ...options()] };
  const client = new LanguageClient("xb99", "xb99", server, { documentSelector: [{ language: LANGUAGE }] });
  context.subscriptions.push(
    client,
    vscode.commands.registerCommand("xb99.renumberFile", renumber),
    vscode.debug.registerDebugAdapterDescriptorFactory("xb99", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["dap"]),
    }),
    vscode.debug.registerDebugConfigurationProvider("xb99", {
      // Without a launch.json, F5 debugs the open file.
      resolveDebugConfiguration: (folder, given) => {
        const usual = { type: "xb99", request: "launch", name: "Debug", program: "${file}" };
        return { ...usual, cwd: folder?.uri.fsPath, options: options(), ...given };
      },
    }),
  );
  await client.start();
};
