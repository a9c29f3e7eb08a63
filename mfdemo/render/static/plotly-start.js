// Starting Plotly holds the browser for a quarter of a second. Do it while the server makes the page.
new MutationObserver((_, observer) => {
  if (!document.querySelector("CONNECTED")) return;
  observer.disconnect();
  // If it fails to arrive, the first chart finds no such element and asks again.
  const script = { id: "plotly", src: document.querySelector("#plotly-early").href, onerror() { this.remove(); } };
  document.head.append(Object.assign(document.createElement("script"), script));
}).observe(document, { subtree: true, childList: true, attributes: true });
