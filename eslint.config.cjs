// The linters live outside the checkout; tests/lint says where with NODE_PATH.
module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.cjs"], languageOptions: { globals: require("globals").node } },
];
