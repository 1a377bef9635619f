// What is wrong with the slide on the screen, and its first words.
// `figures` maps the index of each cell that was saved with a picture to whether it is an explorer.
(figures) => {
  const faults = new Set();
  const cells = window.jupyterapp.shell.currentWidget.content.widgets;
  const shown = cells.filter(({ node }) => node.checkVisibility({ visibilityProperty: true }));
  const floor = document.querySelector(".gd-bar").getBoundingClientRect().top;
  const TEX = /\\[a-zA-Z]{2,}|\\[([]|\$\$|\$[^\s\d$][^$]*\$|[_^]\{/;

  if (!shown.some(({ node }) => node.offsetHeight > 20)) faults.add("nothing to see");
  for (const cell of shown) {
    const box = cell.node.getBoundingClientRect();
    if (box.top < 0 || box.right > innerWidth) faults.add("off the screen");
    for (const part of cell.node.querySelectorAll("div, pre, table, mjx-math")) {
      if (!part.checkVisibility() || part.closest(".noUi-target, .cm-layer, .cm-announced")) continue;
      const scrolls = getComputedStyle(part).overflowX !== "visible";
      const hidden = scrolls ? part.scrollWidth - part.clientWidth : 0;
      if (hidden > 2 || part.getBoundingClientRect().right > box.right + 2) faults.add("too wide");
    }

    for (const prose of cell.node.querySelectorAll(".jp-RenderedHTMLCommon, .widget-html-content")) {
      const words = prose.cloneNode(true);
      for (const literal of words.querySelectorAll("mjx-container, code, pre, style")) literal.remove();
      if (TEX.test(words.textContent)) faults.add(`raw TeX ${words.textContent.match(TEX)[0]}`);
    }
    if (cell.model.type === "markdown" && !cell.rendered) faults.add("raw Markdown");
    if (cell.node.querySelector("mjx-merror, mjx-mtext[style*=red]")) faults.add("TeX error");
    if (cell.model.outputs?.toJSON().some((output) => output.ename)) faults.add("traceback");

    const tracks = [...cell.node.querySelectorAll(".noUi-base")];
    if (tracks.some((track) => track.offsetWidth < 80)) faults.add("slider too short to drag");

    const isExplorer = figures[cells.indexOf(cell)];
    const pictures = [...cell.node.querySelectorAll("img:not(.cm-widgetBuffer)")];
    const isDrawn = (picture) => picture.naturalWidth && picture.offsetWidth > 0;
    if (!pictures.every(isDrawn)) faults.add("broken picture");
    if (isExplorer !== undefined && !pictures.length) faults.add("missing figure");
    if (isExplorer && !cell.node.querySelector(".jupyter-widgets")) faults.add("explorer is not live");
  }
  const over = Math.ceil(shown.at(-1)?.node.getBoundingClientRect().bottom - floor);
  if (over > 1) faults.add(`${over} px too tall`);

  const first = shown[0]?.model.sharedModel.source.split(/\s+/).slice(0, 9).join(" ");
  return { title: `${document.querySelector(".gd-bar output").value} "${first}"`, faults: [...faults] };
}
