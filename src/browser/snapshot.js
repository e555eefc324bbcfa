// Evaluated in a page whose requests are quiet. It gives a `PageSnapshot`.
(async () => {
  // A page may be quiet only because it is busy, so its queued work goes first. A page that calls
  // `document.open` and never closes it is never complete.
  let turns = 0;
  do {
    await new Promise((resolve) => setTimeout(resolve, turns && 50));
  } while (document.readyState !== "complete" && ++turns < 60);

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
})();
