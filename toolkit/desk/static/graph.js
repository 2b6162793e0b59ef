// The graph's canvas. The server has placed the accounts, and each step is a link that it has written.
(() => {
  const container = document.getElementById("graph");
  if (!container) return;
  const pick = document.getElementById("pick");
  const colour = (name) => getComputedStyle(container).getPropertyValue(`--${name}`);
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const SMALLEST = 0.8; // zoom at which the names can still be read
  const STEP = 80; // pixels that an arrow key moves
  const text = { "font-family": "system-ui, sans-serif", color: colour("ink"), "min-zoomed-font-size": 4 };
  const style = {
    node: {
      ...text,
      shape: "round-rectangle", width: "data(w)", height: "data(h)", label: "data(label)", "font-size": 11, "line-height": 1.2,
      "text-wrap": "wrap", "text-valign": "center", "background-color": colour("shade"), "border-width": 1, "border-color": colour("edge"),
    },
    ".marked": { "background-color": colour("warm"), "border-color": colour("mark") },
    ".alerted": { "border-color": colour("mark"), "border-width": 2 },
    ".cash": { shape: "rectangle", "border-style": "double", "border-width": 3 },
    ".rest": { "background-color": colour("card"), "border-style": "dashed", color: colour("accent") },
    edge: {
      ...text,
      width: "data(width)", label: "data(label)", "font-size": 10.5, "curve-style": "bezier", "control-point-step-size": 30,
      "target-arrow-shape": "triangle", "line-color": colour("edge"), "target-arrow-color": colour("edge"),
      "text-background-color": colour("card"), "text-background-opacity": 0.9, "text-background-padding": 1,
    },
    ".ticked": { "line-color": colour("mark"), "target-arrow-color": colour("mark") },
    "node:selected": { "border-width": 3, "border-color": colour("accent") },
    "edge:selected": { "underlay-color": colour("accent"), "underlay-opacity": 0.25, "underlay-padding": 5 },
    ".faint": { opacity: 0.3 },
  };
  const cy = cytoscape({
    container,
    elements: JSON.parse(container.dataset.elements),
    style: Object.entries(style).map(([selector, style]) => ({ selector, style })),
    layout: { name: "preset", padding: 16 },
    maxZoom: 1.25,
    minZoom: 0.05,
    boxSelectionEnabled: false,
  });
  // Two accounts that pay each other would have their labels in one place.
  for (const edge of cy.edges().filter((edge) => edge.parallelEdges().length > 1)) {
    edge.style("text-margin-y", edge.source().id() < edge.target().id() ? -8 : 8);
  }
  // An arrow that goes with the flow runs from side to side, and its label slides along it until it covers no other.
  const labels = [];
  for (const edge of cy.edges().filter((edge) => edge.parallelEdges().length === 1)) {
    const isDown = edge.hasClass("down");
    const side = (node, way) => ({ x: node.position("x") + (isDown ? 0 : way * node.width()), y: node.position("y") + (isDown ? way * node.height() : 0) });
    const [from, to, half] = [side(edge.source(), 0.5), side(edge.target(), -0.5), 3 * edge.data("label").length];
    const [across, down] = [to.x - from.x, to.y - from.y];
    if ((isDown ? down : across) <= 0) continue;
    const at = (shift) => ({ x: from.x + (0.5 + shift) * across, y: from.y + (0.5 + shift) * down, half });
    const isFree = ({ x, y }) => labels.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 14);
    const shift = [0, -0.12, 0.12, -0.2, 0.2, -0.3, 0.3].find((shift) => isFree(at(shift))) ?? 0;
    labels.push(at(shift));
    const [start, end] = isDown ? ["0% 50%", "0% -50%"] : ["50% 0%", "-50% 0%"];
    edge.style({ "source-endpoint": start, "target-endpoint": end, "text-margin-x": shift * across, "text-margin-y": shift * down });
  }
  const panel = (id) => document.querySelector(`[data-about="${id}"]`);

  // An account that is folded away has its panel, and nothing to select.
  function show(id, element = cy.$id(id)) {
    for (const other of document.querySelectorAll("[data-about]")) other.hidden = other !== panel(id);
    pick.value = id;
    cy.elements().unselect().removeClass("faint");
    if (element.empty()) return;
    element.select();
    cy.elements().not(element.isNode() ? element.closedNeighborhood() : element.union(element.connectedNodes())).addClass("faint");
  }

  // A box of "more payers", and the second box of cash, have the id of their account before a dash.
  const own = (element) => element.id().split("-")[0];
  const open = (node) => (node.hasClass("folded") ? document.getElementById("unfold") : panel(own(node)).querySelector("[data-opens]")).click();
  cy.on("tap", ({ target }) => {
    if (target !== cy && target.hasClass("rest")) open(target);
    else if (target !== cy && panel(own(target))) show(own(target), target);
    else show("");
  });
  cy.on("dbltap", "node", ({ target }) => open(target));
  pick.addEventListener("change", () => {
    show(pick.value);
    if (cy.$id(pick.value).nonempty()) cy.zoom(Math.max(cy.zoom(), SMALLEST)).center(cy.$id(pick.value));
  });
  document.addEventListener("change", () => {
    cy.edges().forEach((edge) => void edge.toggleClass("ticked", !!document.getElementById(`tick-${edge.id()}`)?.checked));
  });
  for (const button of document.querySelectorAll("[data-ticks]")) {
    button.addEventListener("click", () => document.getElementById(button.dataset.ticks).click());
  }
  container.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: { x: STEP }, ArrowRight: { x: -STEP }, ArrowUp: { y: STEP }, ArrowDown: { y: -STEP } }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    cy.panBy({ x: 0, y: 0, ...step });
  });
  for (const button of document.querySelectorAll("[data-zoom]")) {
    const middle = () => ({ x: cy.width() / 2, y: cy.height() / 2 });
    const factor = Number(button.dataset.zoom);
    button.addEventListener("click", () => (factor ? cy.zoom({ level: cy.zoom() * factor, renderedPosition: middle() }) : cy.fit(16)));
  }
  cy.on("viewport resize", () => {
    const { x1, x2, y1, y2 } = cy.extent();
    const count = cy.nodes().filter((node) => (({ x, y }) => x < x1 || x > x2 || y < y1 || y > y2)(node.position())).length;
    Object.assign(document.getElementById("unseen"), { hidden: !count, textContent: `${count} of ${cy.nodes().length} boxes lie outside the frame.` });
  });
  window.addEventListener("beforeprint", () => {
    const src = cy.png({ full: true, maxWidth: 2400, maxHeight: 3000, bg: isDark ? "#000" : "#fff" });
    Object.assign(document.getElementById("printed"), { src, className: isDark ? "dark" : "" });
  });

  if (cy.zoom() < SMALLEST * (cy.nodes().length > 16 ? 0.85 : 0.7)) {
    cy.zoom(SMALLEST);
    cy.center(cy.$(".marked").nonempty() ? cy.$(".marked").max((node) => node.degree()).ele : cy.nodes());
    // No side stays empty while the other is cut.
    const { x1, x2, y1, y2 } = cy.elements().renderedBoundingBox();
    const slack = (first, last, room) => (last - first < room ? (room - first - last) / 2 : Math.min(8 - first, 0) + Math.max(room - 8 - last, 0));
    cy.panBy({ x: slack(x1, x2, cy.width()), y: slack(y1, y2, cy.height()) });
  }
  // The list takes keys before Cytoscape has loaded.
  if (pick.value) pick.dispatchEvent(new Event("change"));
})();
