// Keys, ticks and drafts. The server draws every page; this only saves its reader some clicks.
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const currentRow = () => one("#queue [aria-current]");
const clearToasts = () => all(".toasts > div").forEach((toast) => toast.replaceChildren());
const TYPED_IN = "input:not([type=checkbox], [type=file]), textarea, select";
const PAUSE = 900; // milliseconds
let isByKeyboard = false;
let choosing;

// A note that was not sent outlives a move to the next alert, or a reload, for as long as the tab is open.
const draftKey = (field) => `draft ${document.body.dataset.name} ${field.dataset.draft}`;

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

// A field's own row of controls says what Enter means. Left alone, it would press the form's first button: a verdict, say.
function enterIn(field) {
  const buttons = [...(field.closest(".controls") || field.form).querySelectorAll("button")].filter((button) => button.form === field.form);
  if (buttons.length === 1) buttons[0].click();
  else buttons[0]?.focus();
}

function moveInTable(box, by) {
  const boxes = [...box.closest("table").querySelectorAll("[type=checkbox]")];
  boxes[boxes.indexOf(box) + by]?.focus();
}

function leave() {
  for (const menu of all(".menu[open]")) {
    if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
    menu.open = false;
  }
  clearToasts();
  arm(null);
  if (currentRow()) currentRow().focus();
  else if (document.activeElement.matches(TYPED_IN)) one("#main").focus({ preventScroll: true });
}

// Gives false for a key that is none of ours.
function press({ key, target, shiftKey, isComposing }) {
  if (isComposing) return false;
  if (key === "Escape") {
    leave();
    return false; // the browser closes what it has open too
  }
  if (key === "Enter" && !shiftKey && target.matches("#verdict textarea") && one(".armed")) return one(".armed").click();
  if (key === "Enter" && target.matches("input:not([type=file])") && target.form?.querySelector("[name=action]")) return enterIn(target);
  if (target.matches(TYPED_IN)) return false;
  const arrow = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (arrow && target.matches("table [type=checkbox]")) return moveInTable(target, arrow);
  const step = { j: 1, k: -1 }[key] || (target.closest("#queue") && arrow);
  if (step && one("#queue")) return move(step);
  if (key === "Enter" && target === currentRow()) return one(".alert").focus();
  if (key === "x") return currentRow()?.parentElement.querySelector("[type=checkbox]")?.click();
  if (key === "/" || key === "f") return ((key === "/" && one("#narrow")) || one("#find"))?.focus();
  if (key === "n") return (target.form?.elements.note || one("textarea") || one("[name=note]:not(details *)"))?.focus();
  if (key === "?") return void one("#keys")?.togglePopover();
  if (!/^[a-z\d+-]$/.test(key) || one("#chosen.waiting")) return false;
  const [armed, control] = ["arms", "key"].map((kind) => one(`[data-${kind}="${key}"]`));
  if (armed) return arm(armed);
  if (!control) return false;
  control.focus();
  control.click();
}

document.addEventListener("keydown", (event) => {
  isByKeyboard = true;
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event) !== false) event.preventDefault();
});
document.addEventListener("pointerdown", () => (isByKeyboard = false));

// Most steps load the page anew. Whoever works by keyboard goes on in the control, or the form, that they were in.
// A table has a like form in each row, and only its hidden fields say whom it is about.
function formKey(form) {
  const subjects = form.querySelectorAll("[type=hidden]:is([name=name], [name=who], [name=link], [name=file], [name=alert])");
  const path = new URL(form.getAttribute("action") || "", location).pathname;
  return JSON.stringify([path, form.querySelector("[name]:not([type=hidden])")?.name, ...[...subjects].map((field) => field.value)]);
}
const controlKey = (control) => `${control.name} ${control.matches("button") ? control.value + control.textContent : control.type}`;

window.addEventListener("pagehide", () => {
  const control = document.activeElement;
  const place = control.form && control.closest("main") ? { form: formKey(control.form), control: controlKey(control) } : {};
  if (isByKeyboard) sessionStorage.setItem("place", JSON.stringify({ ...place, path: location.pathname }));
});

function returnToPlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (!place || location.hash || one("[autofocus]")) return currentRow()?.focus();
  isByKeyboard = true;
  const form = all("main form").find((form) => formKey(form) === place.form);
  const controls = [...(form?.elements ?? [])].filter((control) => control.checkVisibility());
  const control = controls.find((control) => controlKey(control) === place.control);
  const isBack = place.path === location.pathname && !currentRow();
  const next = ((isBack || control?.matches("[data-submits]")) && (control || controls.find((other) => other.matches(TYPED_IN)))) || currentRow();
  if (next) next.focus();
  else (one("#pick") || one("#main")).focus({ preventScroll: true });
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(draftKey(target), target.value);
  if (target.form?.dataset.disables) document.getElementById(target.form.dataset.disables).disabled = true;
});

document.addEventListener("change", ({ target }) => {
  // Each arrow key changes a closed list, so its choice counts only after a pause.
  clearTimeout(choosing);
  if ("submits" in target.dataset) choosing = setTimeout(() => target.form.requestSubmit(), isByKeyboard ? PAUSE : 0);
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
  if (target.matches(".row, form")) clearToasts();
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
returnToPlace();
one(".secret")?.select();
// A mere confirmation goes by itself. Anything longer stays until it is clicked.
if (one("#done")?.textContent.length < 60) setTimeout(() => one("#done").replaceChildren(), 4000);
