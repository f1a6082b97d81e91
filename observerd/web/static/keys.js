// A key does what the element with that `data-key` does. Everything also works without this script.
addEventListener("keydown", (event) => {
  const field = event.target.closest("textarea, input");
  if (field) {
    if (event.key === "Escape") field.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit();
    return;
  }
  // A key that is held down must not decide on cards that nobody has seen.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.click();
  (target.closest("details")?.querySelector("textarea") ?? target).focus();
});

// Text that was typed but not yet shown as a diff is not what Approve would write.
document.querySelector("textarea")?.addEventListener("input", () => {
  document.querySelector('[data-key="a"]').disabled = true;
});

const current = document.querySelector(".queue li [aria-current]");
if (current) current.closest("ol").scrollTop = current.offsetTop - 200;
