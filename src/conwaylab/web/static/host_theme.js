/** Finds out whether the notebook that shows the widget has a light or a dark theme. */

/** @typedef {"light" | "dark"} Theme */

/**
 * Each notebook marks its theme with an attribute on `<html>` or `<body>`. The first selector to match wins.
 * @type {[string, Theme][]}
 */
const MARKERS = [
  // VS Code
  ["body[data-vscode-theme-kind=vscode-dark]", "dark"],
  ["body[data-vscode-theme-kind=vscode-light]", "light"],
  ["body[data-vscode-theme-kind=vscode-high-contrast]", "dark"],
  ["body[data-vscode-theme-kind=vscode-high-contrast-light]", "light"],
  // JupyterLab and Jupyter Notebook 7
  ["body[data-jp-theme-light=false]", "dark"],
  ["body[data-jp-theme-light=true]", "light"],
  // marimo
  ["body[data-theme=dark]", "dark"],
  ["body[data-theme=light]", "light"],
  // Colab
  ["html[theme=dark]", "dark"],
  ["html[theme=light]", "light"],
];

/**
 * Call `onTheme` now, and whenever the theme may have changed, until `signal` aborts. It is given null in a
 * notebook that has none of the markers.
 * @param {(theme: Theme | null) => void} onTheme @param {AbortSignal} signal
 */
export function watchHostTheme(onTheme, signal) {
  const roots = [document.documentElement, document.body];
  const report = () => {
    const marker = MARKERS.find(([selector]) => roots.some((root) => root.matches(selector)));
    onTheme(marker?.[1] ?? null);
  };
  const observer = new MutationObserver(report);
  for (const root of roots) observer.observe(root, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  report();
}
