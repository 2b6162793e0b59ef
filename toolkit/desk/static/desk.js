// Keys, ticks and drafts. The server draws every page; this only saves its reader some clicks.
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const currentRow = () => one("#queue [aria-current]");

// A note that was not sent outlives a move to the next alert, or a reload, for as long as the tab is open.
const draftKey = (field) => `draft ${field.dataset.draft}`;

function prepare() {
  for (const field of all("[data-draft]")) field.value ||= sessionStorage.getItem(draftKey(field)) || "";
  aimVerdict();
}

// While alerts are ticked, the verdict is for them, and rests on the list as it was drawn.
function aimVerdict() {
  if (!one("#ticked")) return;
  const count = all("#queue :checked").length;
  Object.assign(one("#ticked"), { hidden: !count, textContent: `What you do here goes to the ${count} ticked, not to the alert above.` });
  for (const part of all("#this-alert, [data-single]")) part.disabled = count > 0;
  one("#list-saw").disabled = !count;
  // After the verdict comes the next alert; without one, the top of the list.
  const next = one("#verdict [name=next]");
  next.dataset.top ||= next.value;
  const following = !count && currentRow()?.parentElement.nextElementSibling?.querySelector("a");
  next.value = following ? following.getAttribute("href") : next.dataset.top;
}

function move(by) {
  const rows = all("#queue .row");
  const row = rows[rows.indexOf(currentRow()) + by];
  if (row) row.click();
  else one(`.queue [rel=${by > 0 ? "next" : "prev"}]`)?.click();
}

function arm(button) {
  for (const other of all(".armed")) other.classList.remove("armed");
  button?.classList.add("armed");
  const note = one("#verdict textarea");
  if (!note) return;
  note.placeholder = button ? `${button.textContent}: say why, then Enter` : "Why? What did you check?";
  if (button) note.focus();
}

function say(message) {
  one("#problem").replaceChildren(Object.assign(document.createElement("p"), { textContent: message }));
}

// Gives false for a key that is none of ours.
function press({ key, target, shiftKey, isComposing }) {
  if (key === "Escape") {
    for (const menu of all(".menu[open]")) menu.open = false;
    for (const toast of all(".toasts > div")) toast.replaceChildren();
    arm(null);
    currentRow()?.focus();
    return false;
  }
  if (key === "Enter" && !shiftKey && !isComposing && target.matches("#verdict textarea") && one(".armed")) return one(".armed").click();
  // Enter in a field would press the form's first button, which may be a verdict.
  if (key === "Enter" && target.matches("input") && target.form?.querySelectorAll("[name=action]").length > 1) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) return false;
  const steps = { j: 1, k: -1, ...(target.closest("#queue") && { ArrowDown: 1, ArrowUp: -1 }) };
  if (key in steps && one("#queue")) return move(steps[key]);
  if (key === "Enter" && target === currentRow()) return one(".alert").focus();
  if (key === "x") return currentRow()?.parentElement.querySelector("[type=checkbox]")?.click();
  if (key === "/" || key === "f") return ((key === "/" && one("#narrow")) || one("#find"))?.focus();
  if (key === "?") return void one("#keys")?.togglePopover();
  if (!/^[a-z]$/.test(key) || one("#chosen.waiting")) return false;
  if (one(`[data-arms=${key}]`)) return arm(one(`[data-arms=${key}]`));
  return one(`[data-key=${key}]`) ? one(`[data-key=${key}]`).click() : false;
}

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event) !== false) event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(draftKey(target), target.value);
  if (target.form?.dataset.disables) document.getElementById(target.form.dataset.disables).disabled = true;
});

document.addEventListener("change", ({ target }) => {
  if ("submits" in target.dataset) target.form.requestSubmit();
  if (target.dataset.all) {
    for (const box of (target.closest("table") || document).querySelectorAll(`[type=checkbox][name=${target.dataset.all}]`)) box.checked = target.checked;
  }
  aimVerdict();
});

document.addEventListener("click", ({ target }) => {
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
  if (target.matches("[data-closes]") || (target.closest("#done") && !String(getSelection()))) target.closest(".toasts > div").replaceChildren();
});

document.addEventListener("submit", ({ target }) => target.id === "sign-out" && sessionStorage.clear());

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target.matches(".row, form")) for (const toast of all(".toasts > div")) toast.replaceChildren();
  if (!target.matches(".row")) return;
  for (const row of all("#queue .row")) {
    row.tabIndex = row === target ? 0 : -1;
    row.ariaCurrent = row === target ? "true" : null;
  }
  target.focus();
  // Until the next alert is there, nothing can be done to the one that is leaving.
  one("#chosen").classList.add("waiting");
  one("#chosen").inert = true;
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.elt.matches("form") || !detail.xhr.getResponseHeader("HX-Redirect")) return;
  for (const field of detail.elt.querySelectorAll("[data-draft]")) sessionStorage.removeItem(draftKey(field));
  for (const field of detail.elt.querySelectorAll("[data-guarded]")) field.defaultValue = field.value;
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("form progress");
  if (bar && detail.total) Object.assign(bar, { hidden: false, value: detail.loaded / detail.total });
});
document.addEventListener("htmx:afterSwap", prepare);
document.addEventListener("htmx:sendError", () => say("The desk does not answer. What you typed is still here."));

for (const zone of all(".drop")) {
  for (const kind of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(kind, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") zone.control.files = event.dataTransfer.files;
    });
  }
}

window.addEventListener("beforeunload", (event) => {
  if (all("[data-guarded]").some((field) => field.value !== field.defaultValue)) event.preventDefault();
});

prepare();
currentRow()?.focus();
// A mere confirmation goes by itself. Anything longer stays until it is clicked.
if (one("#done")?.textContent.length < 60) setTimeout(() => one("#done").replaceChildren(), 4000);
