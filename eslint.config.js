import js from "@eslint/js";

export default [
  { ignores: ["target", "fuzz"] },
  js.configs.recommended,
  // The type checker knows tree-sitter's globals.
  { files: ["grammars/**"], rules: { "no-undef": "off" } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
];
