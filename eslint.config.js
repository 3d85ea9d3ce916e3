import js from "@eslint/js";

export default [
  { ignores: ["target", "fuzz"] },
  js.configs.recommended,
  // The type checker knows tree-sitter's globals.
  { files: ["grammars/**"], rules: { "no-undef": "off" } },
  // The scripts of a page share one scope, which the type checker sees whole.
  { files: ["src/report/page/**"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] } },
  { files: ["tests/**", "benches/*.js"], rules: { "no-undef": "off" } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
];
