// Holds the lecture inside the app: it passes on the packs, the theme, the address and the keys.
function frame(root) {
  let latest, ready = false, moving = false;
  const isDark = () => parseInt(getComputedStyle(root).color.slice(4)) > 128; // light text
  const send = (message) => root.contentWindow.postMessage(message, location.origin);

  function inform() {
    const { scene, pack, plotly } = latest.data;
    // Until the server has heard of the visitor's last move, its scene is an old one.
    if (scene === asked.visited) moving = false;
    send({ pack, plotly: new URL(plotly, location.href).href, dark: isDark(), scene: moving ? null : scene });
  }

  // State, and not triggers: Streamlit would let a later trigger replace one still on its way.
  const asked = { visited: null, wanted: null, live: null };
  function onMessage({ source, data }) {
    if (source !== root.contentWindow) return;
    if (data.ready) { ready = true; inform(); root.focus(); return; }
    Object.assign(asked, data);
    moving ||= Boolean(data.visited);
    latest.setStateValue("asked", { ...asked });
  }

  // A request can be lost when it crosses other messages, so repeat one that stays unanswered.
  let waitingFor = null;
  const reminder = setInterval(() => {
    if (asked.wanted && asked.wanted === waitingFor && !asked.live) {
      latest.setStateValue("asked", { ...asked, again: Date.now() });
      inform();
    }
    waitingFor = asked.wanted;
  }, 1000);

  function onKey(event) {
    if (!event.key.startsWith("Page")) return;
    event.preventDefault();
    send({ key: event.key });
    root.focus();
  }

  addEventListener("message", onMessage);
  addEventListener("keydown", onKey, true);
  return {
    update(next) {
      latest = next;
      if (!root.srcdoc) root.srcdoc = next.data.page;
      if (ready) inform();
    },
    destroy() { clearInterval(reminder); removeEventListener("message", onMessage); removeEventListener("keydown", onKey, true); },
  };
}
