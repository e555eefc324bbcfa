// Evaluated in a page whose requests are quiet. It gives a `Snapshot`, after the page's queued work.
new Promise((resolve) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = resolve;
  port2.postMessage(null);
}).then(() => {
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document];
  const shadows = [];
  for (const tree of trees) {
    for (const { shadowRoot } of tree.querySelectorAll("*")) {
      if (shadowRoot) {
        trees.push(shadowRoot);
        shadows.push(shadowRoot.innerHTML.toWellFormed());
      }
    }
  }
  const markup = document.documentElement?.outerHTML ?? "";
  return { base: document.baseURI, markup: markup.toWellFormed(), shadows };
});
