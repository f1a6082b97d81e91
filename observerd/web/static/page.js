// Keys, and a few comforts. Every decision also works without this script.
const DOUBLE_PRESS_MS = 500;
const box = document.querySelector("textarea[name=typed]");
let isSubmitting = false;

// A key does what the element with that `data-key` does.
addEventListener("keydown", (event) => {
  const field = event.target.closest("textarea, input, select");
  if (field) {
    if (event.key === "Escape") field.blur();
    if (field === box && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      document.querySelector("[name=use][value=typed]").click();
    }
    return;
  }
  // A key that is held down must not decide on cards that nobody has seen.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("summary")) {
    target.parentElement.open = true;
    box.focus();
  } else if (target.matches("input")) {
    target.focus();
  } else {
    target.click();
  }
});

// The second half of a double press may arrive on the next page, where it would decide on something else.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  const action = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const last = JSON.parse(sessionStorage.getItem("submitted")) ?? {};
  const mayRepeat = event.submitter?.dataset.key === "u" || action.includes("/queue");
  const isEcho = !mayRepeat && last.action === action && Date.now() - last.at < DOUBLE_PRESS_MS;
  if (isSubmitting || isEcho) return event.preventDefault();
  isSubmitting = true;
  document.body.classList.add("busy");
  sessionStorage.setItem("submitted", JSON.stringify({ action, at: Date.now() }));
  if (form.elements.row) {
    form.elements.row.disabled = true; // the exact position is better than a jump to the row
    sessionStorage.setItem("scroll", scrollY);
  }
});

if (sessionStorage.getItem("scroll")) scrollTo(0, Number(sessionStorage.getItem("scroll")));
sessionStorage.removeItem("scroll");

// Back shows how things are now, and never posts a form again.
addEventListener("pageshow", (event) => event.persisted && location.reload());
const address = document.querySelector("[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address);

// The server keeps the text as it is typed, so that no link or reload loses it.
let sending = Promise.resolve();
let sent = box?.value;
function sendTyped() {
  if (isSubmitting || sent === box.value) return;
  sent = box.value;
  const body = new URLSearchParams({ id: box.dataset.id, typed: sent });
  return fetch(box.dataset.keep, { method: "POST", body, keepalive: true }).catch(() => {});
}
box?.addEventListener("input", () => {
  sending = sending.then(sendTyped);
  document.querySelector('[data-key="a"]').disabled = true;
  document.querySelector("#why-not").textContent = "Show the diff for your text before you approve it.";
});
if (box) addEventListener("pagehide", sendTyped);

document.querySelector(".filters select")?.addEventListener("change", (event) => event.target.form.submit());

const current = document.querySelector(".queue li [aria-current]");
if (current) current.closest("ol").scrollTop = current.offsetTop - 200;
