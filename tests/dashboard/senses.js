/* global document, window, AudioBufferSourceNode */

/** Runs in the page. A headless browser hides no tab, and shows and plays nothing. */
export function watchTheBrowser() {
  const seen = (window.seen = { sounding: 0, notifications: [] });
  for (const [method, change] of [
    ["start", 1],
    ["stop", -1],
  ]) {
    const real = AudioBufferSourceNode.prototype[method];
    AudioBufferSourceNode.prototype[method] = function () {
      seen.sounding += change;
      seen.audio = this.context;
      real.call(this);
    };
  }
  window.Notification = class {
    static permission = "default";
    static async requestPermission() {
      return (this.permission = "granted");
    }
    constructor(title, { body }) {
      seen.notifications.push(`${title}. ${body}`);
    }
    close() {
      seen.notifications.pop();
    }
  };
  window.setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new window.Event("visibilitychange"));
  };
}

export const sounding = (page, count) =>
  page.waitForFunction((n) => window.seen.sounding === n, count);
