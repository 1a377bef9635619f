// Presents a live notebook in place, by showing and hiding its cells. Nothing is written to it.

const CLICKER = { PageDown: 1, PageUp: -1 };
const KEYS = { ArrowRight: 1, ArrowDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, Home: -1e6, End: 1e6 };
const CONTROLS = ".widget-slider, .cm-editor, button, input, select, summary";
const SMALLEST_PICTURE = 0.5; // of the slide's width; below that a slide scrolls instead

// One step per key press: the cells of its slide, and how many of them have appeared.
function stepsOf(cells) {
  const steps = [];
  let slide;
  let number = 0;
  for (const cell of cells) {
    const type = cell.model.getMetadata("slideshow")?.slide_type;
    if (type === "skip" || type === "notes") continue;
    if (!slide || type === "slide" || type === "subslide") {
      slide = [];
      number += 1;
    }
    if (!slide.length || type === "fragment") steps.push({ slide, number });
    steps.at(-1).shown = slide.push(cell);
  }
  return steps;
}

export class Deck {
  constructor(panel, runAll) {
    this.panel = panel;
    this.runAll = runAll;
    this.hasRun = false;
    panel.sessionContext.kernelChanged.connect(() => (this.hasRun = false));
    panel.sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) this.hasRun = false;
    });
    panel.disposed.connect(() => this.stop());
  }

  async start() {
    const { panel } = this;
    await panel.context.ready;
    const cells = panel.content.widgets;
    this.steps = stepsOf(cells);
    if (this.bar || !this.steps.length) return;

    // A windowed notebook leaves the cells that are out of view out of the page.
    this.config = panel.content.notebookConfig;
    panel.content.notebookConfig = { ...this.config, windowingMode: "none" };
    document.body.classList.add("gd-presenting");
    panel.addClass("gd-deck");
    this.bar = panel.node.appendChild(this.makeBar());
    this.listening = new AbortController();
    const { signal } = this.listening;
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    // Pictures and maths arrive late and windows change size.
    this.sizes = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    for (const { node } of [panel, ...cells]) this.sizes.observe(node);
    const active = panel.content.activeCellIndex;
    this.show(this.steps.findLastIndex((step) => cells.indexOf(step.slide[step.shown - 1]) <= active));

    if (!this.hasRun) {
      panel.addClass("gd-running");
      await panel.sessionContext.ready;
      this.hasRun = true;
      await this.runAll().finally(() => panel.removeClass("gd-running"));
    }
  }

  stop() {
    if (!this.bar) return;
    this.listening.abort();
    this.sizes.disconnect();
    this.bar.remove();
    this.bar = null;
    document.body.classList.remove("gd-presenting");
    if (document.fullscreenElement) document.exitFullscreen();
    if (this.panel.isDisposed) return;
    const notebook = this.panel.content;
    const { slide, shown } = this.steps[this.at];
    this.panel.removeClass("gd-deck");
    this.panel.update(); // Lab may have laid it out at the size of the slide
    notebook.notebookConfig = this.config;
    notebook.activeCellIndex = notebook.widgets.indexOf(slide[shown - 1]);
    notebook.activate();
    requestAnimationFrame(() => notebook.scrollToCell(slide[0], "start"));
  }

  show(index) {
    this.at = Math.max(0, Math.min(index, this.steps.length - 1));
    const { slide, shown, number } = this.steps[this.at];
    for (const cell of this.panel.content.widgets) {
      const place = slide.indexOf(cell);
      cell.toggleClass("gd-on-slide", place >= 0);
      cell.toggleClass("gd-to-come", place >= shown);
      cell.toggleClass("gd-hide-input", !!cell.model.getMetadata("tags")?.includes("hide-input"));
    }
    this.bar.querySelector("output").value = `${number} / ${this.steps.at(-1).number}`;
    this.bar.querySelector("[name=Next]").disabled = this.at === this.steps.length - 1;
    // Takes the arrow keys back from a slider.
    this.bar.focus({ preventScroll: true });
    this.fit();
  }

  // Give the pictures all the room that the slide's text and controls leave.
  fit() {
    if (!this.bar) return;
    const page = this.panel.content.node.querySelector(".jp-WindowedPanel-outer");
    const fits = (share) => {
      for (const cell of this.steps[this.at].slide) cell.node.style.setProperty("--gd-share", share);
      return page.scrollHeight <= page.clientHeight;
    };
    if (fits(1)) return;
    let [low, high] = [SMALLEST_PICTURE, 1];
    while (high - low > 0.01) {
      const middle = (low + high) / 2;
      if (fits(middle)) low = middle;
      else high = middle;
    }
    fits(low);
  }

  onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest(".jp-Dialog")) return;
    const inControl = target.closest(CONTROLS);
    const move = CLICKER[key] ?? (inControl ? 0 : KEYS[key]);
    const handle = this.panel.node.querySelector(".gd-on-slide:not(.gd-to-come) .noUi-handle");
    if (move) this.show(this.at + move);
    else if (key === "Tab" && target === this.bar && handle) handle.focus();
    else if (key === "Escape") inControl ? this.show(this.at) : this.stop();
    else if (inControl || key.length > 1) return;
    else if (key.toLowerCase() === "f") this.toggleFullScreen();
    // Other letters stop here too: in Lab they would cut or change cells unseen.
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  }

  makeBar() {
    const button = (name, textContent, onclick) =>
      Object.assign(document.createElement("button"), { name, title: name, ariaLabel: name, textContent, onclick });
    const bar = Object.assign(document.createElement("nav"), { className: "gd-bar", tabIndex: -1 });
    bar.append(
      button("Back", "‹", () => this.show(this.at - 1)),
      document.createElement("output"),
      button("Next", "›", () => this.show(this.at + 1)),
      button("Full screen", "Full screen", () => (this.toggleFullScreen(), bar.focus())),
      button("Leave", "Leave", () => this.stop()),
    );
    return bar;
  }
}
