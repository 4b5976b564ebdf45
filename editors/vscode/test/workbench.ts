// VS Code's window, used as a person would use it.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { required } from "./code-server";

/** Only a test that fails waits this long. */
const PATIENCE_MS = 60_000;
/** How long a keystroke's effect is awaited before it is typed again. A busy window drops some. */
export const ATTEMPT_MS = 10_000;

const POLL_MS = 50;

export const STATUS = ".statusbar-item";
export const LINE = ".view-line";
export const LENS = ".codelens-decoration";
export const LOG = ".output-view .view-lines";
export const NOTIFICATION = ".notification-list-item";

/** Repeats a check until it no longer throws. */
export async function eventually(check: () => Promise<void>, patience = PATIENCE_MS): Promise<void> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(POLL_MS);
    }
  }
}

export class Workbench {
  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async open(server: URL, folder: string, file?: string): Promise<Workbench> {
    const browser = await chromium.launch({
      executablePath: required("CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await browser.newPage({ viewport: { width: 1200, height: 1020 }, deviceScaleFactor: 1.5 });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.route(
      ({ hostname }) => hostname !== server.hostname,
      (route) => route.abort(),
    );
    const payload = JSON.stringify(file ? [["openFile", `vscode-remote://${server.host}${join(folder, file)}`]] : []);
    await page.goto(`${server.origin}/?${new URLSearchParams({ folder, payload }).toString()}`);
    // Playwright takes the text cursor for something in the way of a click, and scrolls the line out of sight to get past it.
    await page.addStyleTag({ content: ".monaco-editor .cursor { pointer-events: none; }" });
    return new Workbench(browser, page);
  }

  close(): Promise<void> {
    return this.browser.close();
  }

  /** Waits for a visible element with that text. */
  async see(selector: string, text: string | RegExp = "", timeout = PATIENCE_MS): Promise<Locator> {
    const element = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await element.waitFor({ timeout });
    return element;
  }

  async seeNo(selector: string, text: string | RegExp = ""): Promise<void> {
    await this.page.locator(selector).filter({ hasText: text, visible: true }).first().waitFor({ state: "detached" });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async click(selector: string, text: string | RegExp): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  pick(label: string | RegExp): Promise<void> {
    return this.click(".quick-input-list .monaco-list-row .label-name", label);
  }

  async command(title: string): Promise<void> {
    await this.retry(async () => {
      await this.type(`>${title}`);
      await this.pickOnce(title);
    });
  }

  async open(file: string): Promise<void> {
    await this.retry(async () => {
      await this.type(file);
      await this.pickOnce(file);
    });
    await this.see(".tab.active", file);
    await this.see(`.monaco-editor.focused[data-uri$="${file}"]`);
  }

  /** Types into the palette. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await (await this.see(".quick-input-box input", "", ATTEMPT_MS)).fill(text, { timeout: ATTEMPT_MS });
  }

  /** Clicks a word in the line of the first editor that has some text. */
  async goTo(line: string, word: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    const row = await this.see(".editor-instance .view-line", line);
    await row.locator("span span").filter({ hasText: word }).first().click();
  }

  /** Presses keys on a word until something shows, and returns its text. */
  async summon(at: [line: string, word: string], keys: string[], selector: string, text: string): Promise<string> {
    return this.retry(async () => {
      await this.goTo(...at);
      // Under the pointer, Control would preview the definition.
      await this.page.mouse.move(1100, 100, { steps: 4 });
      await this.press(...keys);
      return (await this.see(selector, text, ATTEMPT_MS)).innerText();
    });
  }

  hover(line: string, word: string, text: string): Promise<string> {
    return this.summon([line, word], ["Control+K", "Control+I"], ".monaco-hover", text);
  }

  /** Picks an action from the light bulb's menu. */
  async applyAction(at: [line: string, word: string], title: string): Promise<void> {
    const menu = ".action-widget .monaco-list-row";
    await this.summon(at, ["Control+."], menu, title);
    // The menu ignores the pointer until it has moved.
    await (await this.see(menu, title)).hover({ force: true });
    await this.click(menu, title);
  }

  /** The page of the view that the panel shows. */
  get view(): FrameLocator {
    return this.page.locator("iframe.webview.ready").filter({ visible: true }).contentFrame().frameLocator("#active-frame");
  }

  async resizePanel(height: number): Promise<void> {
    const box = await (await this.see(".part.panel")).boundingBox();
    if (!box) throw new Error("the panel is not shown");
    const middle = box.x + box.width / 2;
    await this.page.mouse.move(middle, box.y);
    await this.page.mouse.down();
    await this.page.mouse.move(middle, box.y + box.height - height, { steps: 4 });
    await this.page.mouse.up();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(required("SCREENSHOTS"), `${name}.png`) });
  }

  /** The palette closes if anything takes the focus, as a step before may still do. */
  private async pickOnce(label: string): Promise<void> {
    const row = await this.see(".quick-input-list .monaco-list-row .label-name", label, ATTEMPT_MS);
    await row.click({ timeout: ATTEMPT_MS });
  }

  private async retry<T>(attempt: () => Promise<T>): Promise<T> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }
}
