/** Keeps VS Code from reading `$(name)` in a label as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

/** Keeps VS Code from reading `[text](address)` in a notification as a link, which could run a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
