import { Store, useStore } from "./store";

export type Theme = "light" | "dark";

const KEY = "surefoot.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");
const theme = new Store<Theme>("light");

function show(next: Theme): void {
  document.documentElement.dataset.theme = next;
  theme.set(next);
}

function showPreferred(): void {
  const chosen = localStorage.getItem(KEY);
  show(chosen === "light" || chosen === "dark" ? chosen : systemTheme());
}

showPreferred();
prefersDark.addEventListener("change", showPreferred);

export const printing = new Store(false);
addEventListener("beforeprint", () => printing.set(true));
addEventListener("afterprint", () => printing.set(false));
// Paper is light, and the stylesheet cannot recolour a canvas.
printing.subscribe((isPrinting) => (isPrinting ? show("light") : showPreferred()));

/** Whatever draws on a canvas depends on this, and reads its colours again when it changes. */
export const useTheme = (): Theme => useStore(theme);

/** Choosing the system's own theme goes back to following the system. */
export function chooseTheme(next: Theme): void {
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  showPreferred();
}

/** The present value of a token of styles/tokens.css, such as "violation", as #rrggbb. */
export function colour(token: string): string {
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();
  // The minifier shortens colours.
  return value.replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
}
