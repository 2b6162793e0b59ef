// The queue: choosing an alert, sorting, filtering and searching. It shows only what the page holds.
(() => {
  const table = document.getElementById("queue");
  if (!table) return;
  const body = table.tBodies[0];
  const ids = ["search", "status", "typology", "count", "chosen"];
  const [search, status, typology, count, chosen] = ids.map((id) => document.getElementById(id));
  const rows = new Map([...body.rows].map((row) => [row.dataset.id, row]));
  // The template's own markup, in which all of the ledger's text is already escaped.
  const markupOf = (row) => document.getElementById(`stored-${row.dataset.id}`).textContent;
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };
  const visible = () => [...body.rows].filter((row) => !row.hidden);
  const texts = new Map();
  let current = null;

  function choose(row, focus) {
    if (row !== current) chosen.innerHTML = row ? markupOf(row) : "";
    if (current) {
      current.removeAttribute("aria-current");
      current.querySelector("a").tabIndex = -1;
    }
    current = row;
    if (!row) return;
    row.setAttribute("aria-current", "true");
    row.querySelector("a").tabIndex = 0; // the queue is one stop for Tab, however long it is
    if (focus) {
      row.querySelector("a").focus({ preventScroll: true });
      row.scrollIntoView({ block: "nearest" });
      history.replaceState(null, "", `#${row.dataset.id}`);
    }
  }

  function textOf(row) {
    if (!texts.has(row)) texts.set(row, markupOf(row).replace(/<[^>]*>/g, " ").toLowerCase());
    return texts.get(row);
  }

  function filter() {
    const escaped = search.value.replace(/[&<>"']/g, (letter) => ESCAPES[letter]);
    const words = escaped.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows.values()) {
      row.hidden = !(
        (!status.value || row.dataset.states.split(" ").includes(status.value)) &&
        (!typology.value || row.dataset.typology === typology.value) &&
        words.every((word) => textOf(row).includes(word))
      );
    }
    const shown = visible();
    count.textContent = `${shown.length} of ${rows.size} shown.`;
    if (!current || current.hidden) choose(shown[0]);
  }

  function sort(button) {
    const cell = button.parentElement;
    const flipped = { ascending: "descending", descending: "ascending" }[cell.getAttribute("aria-sort")];
    const order = flipped || button.dataset.first || "ascending";
    for (const other of cell.parentElement.cells) other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", order);
    const by = button.dataset.by;
    const compare = by === "typology" ? (a, b) => a.localeCompare(b) : (a, b) => a - b;
    const sign = order === "ascending" ? 1 : -1;
    body.append(...[...rows.values()].sort((a, b) => sign * compare(a.dataset[by], b.dataset[by])));
  }

  function follow() {
    const row = rows.get(location.hash.slice(1));
    if (!row) return;
    if (row.hidden) {
      search.value = status.value = typology.value = "";
      filter();
    }
    choose(row, true);
  }

  function step(by) {
    const shown = visible();
    const row = shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(current) + by))];
    if (row) choose(row, true);
  }

  table.addEventListener("click", (event) => {
    const [button, row] = ["button", "tbody tr"].map((kind) => event.target.closest(kind));
    if (button) sort(button);
    if (row) {
      event.preventDefault();
      choose(row, true);
      if (event.detail === 0) chosen.firstElementChild.focus(); // Enter
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const inQueue = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity };
    const steps = event.target === search ? { ArrowDown: 0, Enter: 0 } : { j: 1, k: -1, Escape: 0, ...(body.contains(event.target) && inQueue) };
    if (event.key in steps) step(steps[event.key]);
    else if (event.key === "/" && event.target !== search) search.focus();
    else return;
    event.preventDefault();
  });
  for (const control of [search, status, typology]) control.addEventListener("input", filter);
  window.addEventListener("hashchange", follow);
  for (const link of body.querySelectorAll("a")) link.tabIndex = -1;
  filter();
  follow();
})();
