import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import imports from "eslint-plugin-import-x";
import ts from "typescript-eslint";

export default defineConfig({
  files: ["**/*.ts"],
  extends: [js.configs.recommended, ts.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { "import-x": imports },
  settings: { "import-x/extensions": [".ts"] },
  rules: {
    "import-x/no-cycle": ["error", { ignoreExternal: true, includeTypes: true }],
    "no-control-regex": "off", // text.ts exists to find control characters
  },
});
