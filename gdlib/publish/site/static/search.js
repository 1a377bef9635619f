// Finds the sections in which every word typed begins a word. `sections` is written by the build.
const GREEK = {
  α: "alpha", β: "beta", ε: "epsilon", θ: "theta", κ: "kappa", λ: "lambda", μ: "mu", ρ: "rho",
  σ: "sigma", τ: "tau", φ: "phi",
};
const query = document.querySelector("#query");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function pattern(word) {
  const stem = word.replace(/(?<=...[^s])s$/, "").replace(/(?<=..[iy])[sz]/g, "[sz]");
  const letter = Object.keys(GREEK).find((symbol) => GREEK[symbol] === word);
  return GREEK[word] ? word : `(?<![a-z])${stem}${letter ? `|${letter}` : ""}`;
}

function score(section, patterns, phrase) {
  const hits = (text, wanted) => text.match(new RegExp(wanted, "gi"))?.length ?? 0;
  const weight = (wanted) =>
    6 * hits(section.heading || section.page, wanted) +
    hits(section.page, wanted) +
    Math.sqrt(hits(section.text, wanted));
  const weights = patterns.map(weight);
  if (!weights.every(Boolean)) return 0;
  const total = weights.reduce((a, b) => a + b) + 2 * weight(phrase);
  return section.url.startsWith("notebooks/") ? 1.5 * total : total;
}

function result(section, patterns, phrase) {
  const any = new RegExp(`(${patterns.join("|")})`, "i");
  const { text } = section;
  const first = [new RegExp(phrase, "i"), any].map((each) => text.search(each)).find((at) => at >= 0);
  const from = text.lastIndexOf(" ", (first ?? 0) - 60) + 1;
  const excerpt = `${from ? "… " : ""}${text.slice(from, from + 220).replace(/\S*$/, "")}…`;
  const marked = excerpt.split(any).map((part, at) => (at % 2 ? element("mark", part) : part));
  const link = element("a", [section.page, section.heading].filter(Boolean).join(" › "));
  link.href = section.url;
  return element("li", link, element("p", ...marked));
}

function search() {
  const words = query.value.normalize("NFKC").toLowerCase().match(/[\p{L}\p{N}∇]+/gu) ?? [];
  const patterns = words.map(pattern);
  const phrase = patterns.map((each) => `(?:${each})`).join("s?[ _-]");
  const found = (words.length ? sections : [])
    .map((section) => ({ section, score: score(section, patterns, phrase) }))
    .filter((match) => match.score)
    .sort((a, b) => b.score - a.score);
  const results = found.map(({ section }) => result(section, patterns, phrase));
  document.querySelector("#results").replaceChildren(...results);
  const count = found.length === 1 ? "1 section" : `${found.length || "No"} sections`;
  document.querySelector("#count").textContent = words.length ? `${count} found.` : "";
}

query.value = new URLSearchParams(location.search).get("q") ?? "";
query.addEventListener("input", () => {
  search();
  history.replaceState(null, "", `?${new URLSearchParams({ q: query.value })}`);
});
search();
