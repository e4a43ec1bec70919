// The browser's notifications, which stay until they are pressed or closed.

export const permission = () => ("Notification" in window ? Notification.permission : "denied");

export function notify(title: string, body: string, tag: string, address: string) {
  if (permission() !== "granted") return;
  try {
    const shown = new Notification(title, { body, tag, requireInteraction: true });
    shown.onclick = () => {
      focus();
      location.hash = address;
    };
    return shown;
  } catch {
    // Phones allow only a service worker to notify. They have texts, calls and ntfy.
  }
}
