import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { AbortController: "readonly", console: "readonly", process: "readonly" } },
    rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" },
  },
];
