// The queue: choosing an alert, sorting, filtering and searching. It shows only what the page holds.
(() => {
  const list = document.getElementById("queue");
  if (!list) return;
  const ids = ["search", "status", "typology", "order", "count", "chosen"];
  const [search, status, typology, order, count, chosen] = ids.map((id) => document.getElementById(id));
  const rows = [...list.children];
  const visible = () => [...list.children].filter((row) => !row.hidden);
  const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "a", œ: "o", ß: "ss", ae: "a", oe: "o", ue: "u" };
  const terms = new Map();
  let current = null;
  let statusBeforeSearch = null;

  // Without case, accents and punctuation, so that Muller and Mueller both find Müller.
  const folded = (text) =>
    text
      .toLowerCase()
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[øłđðıæœß]|[aou]e/g, (letters) => PLAIN[letters])
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();

  function show(row, otherwise) {
    // The template's own markup, in which all of the ledger's text is already escaped.
    if (!row) chosen.textContent = otherwise;
    else if (row !== current) chosen.innerHTML = document.getElementById(`stored-${row.dataset.id}`).textContent;
    for (const link of list.querySelectorAll("[aria-current]")) link.removeAttribute("aria-current");
    for (const link of list.querySelectorAll("[tabindex='0']")) link.tabIndex = -1;
    row?.firstElementChild.setAttribute("aria-current", "true");
    const stop = row || visible()[0]; // the queue is one stop for Tab, however long it is
    if (stop) stop.firstElementChild.tabIndex = 0;
    current = row;
  }

  function choose(row, record) {
    const isOther = row !== current;
    show(row);
    row.firstElementChild.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
    history[isOther ? record : "replaceState"](null, "", `#${row.dataset.id}`);
  }

  // All of the words must be in one name or reference, in any order; or stand together in an id or the reason.
  function matchIn(row, phrase) {
    if (!terms.has(row)) {
      const own = row.dataset.terms.split("\n").map((term) => [term, folded(term)]);
      terms.set(row, { own, reason: folded(row.dataset.reason) });
    }
    const { own, reason } = terms.get(row);
    const [words, joined] = [phrase.split(" "), phrase.replaceAll(" ", "")];
    const holds = (term) => term.includes(phrase) || term.includes(joined) || words.every((word) => term.split(" ").includes(word));
    return own.find(([, term]) => holds(term))?.[0] || (reason.includes(phrase) ? "in the reason" : null);
  }

  function filter() {
    const phrase = folded(search.value);
    for (const row of rows) {
      const match = phrase && matchIn(row, phrase);
      Object.assign(row.querySelector("mark"), { textContent: match, hidden: !match });
      row.hidden = !(
        (!status.value || row.dataset.states.split(" ").includes(status.value)) &&
        (!typology.value || row.dataset.typology === typology.value) &&
        (!phrase || match)
      );
    }
    count.textContent = `${visible().length} of ${rows.length} shown.`;
  }

  function refilter() {
    filter();
    if (current && !current.hidden) return;
    show(visible()[0], "No alert on this page matches.");
    history.replaceState(null, "", current ? `#${current.dataset.id}` : location.pathname);
  }

  function follow() {
    const name = location.hash.slice(1);
    if (document.getElementById(name)) return current || show(visible()[0], ""); // a section
    if (!name) return show(visible()[0], "No alert on this page matches.");
    const isNamed = (row) => `${row.dataset.id} ${row.dataset.aliases}`.toLowerCase().split(" ").includes(name.toLowerCase());
    const row = rows.find(isNamed);
    if (!row) return show(null, `Not on this page: ${name}. It may have left the queue, or lie too far down it.`);
    if (row.hidden) {
      search.value = status.value = typology.value = "";
      filter();
    }
    choose(row, "replaceState");
  }

  function step(by) {
    const shown = visible();
    const row = shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(current) + by))];
    if (row) choose(row, "replaceState");
  }

  list.addEventListener("click", (event) => {
    const row = event.target.closest("li");
    if (!row) return;
    event.preventDefault();
    choose(row, "pushState");
    if (event.detail === 0) chosen.firstElementChild.focus(); // Enter
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const inQueue = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity };
    const steps = event.target === search ? { ArrowDown: 0, Enter: 0 } : { j: 1, k: -1, Escape: 0, ...(list.contains(event.target) && inQueue) };
    if (event.key in steps) step(steps[event.key]);
    else if (event.key === "/" && event.target !== search) search.focus();
    else return;
    event.preventDefault();
  });
  // A search also looks among the decided alerts.
  search.addEventListener("input", () => {
    if (search.value && statusBeforeSearch === null) [statusBeforeSearch, status.value] = [status.value, ""];
    if (!search.value && statusBeforeSearch !== null) [statusBeforeSearch, status.value] = [null, statusBeforeSearch];
  });
  for (const control of [search, status, typology]) control.addEventListener("input", refilter);
  order.addEventListener("input", () => list.append(...rows.toSorted((a, b) => b.dataset[order.value] - a.dataset[order.value])));
  window.addEventListener("hashchange", follow);
  for (const link of list.querySelectorAll("a")) link.tabIndex = -1;
  filter();
  follow();
})();
