// Regions that update themselves, the hints of forms and filters, and a guard on forms. Every page works without them.
"use strict";
{
  const SCROLLING = ".results, .hs-scroll, .hs-prose, pre";
  const RESEND_MILLISECONDS = 10_000;
  const regions = () => [...document.querySelectorAll("[data-live]")];

  // Replacing a region would take away what its reader has ticked, selected or is choosing.
  const inUse = (region) =>
    region.querySelector("input:checked, select:focus, :focus-visible:not(summary)") ||
    (!getSelection().isCollapsed && region.contains(getSelection().anchorNode));

  function labelCells() {
    const table = document.getElementById("result_list");
    const labels = [...(table?.tHead.rows[0].cells ?? [])].map((cell) => cell.querySelector(".text")?.textContent.trim());
    for (const cell of table?.querySelectorAll("td") ?? []) {
      if (labels[cell.cellIndex]) cell.dataset.label = labels[cell.cellIndex];
    }
  }

  async function update() {
    const response = await fetch(location.href, { redirect: "manual", headers: { "X-Hindsight-Poll": "1" } });
    if (response.type === "opaqueredirect") return "gone"; // It was deleted, or the session has ended.
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (regions().some(inUse)) return "paused";
    for (const region of regions()) {
      const fresh = page.getElementById(region.id);
      if (!fresh) continue;
      const chosen = region.querySelector("select[name=action]")?.value;
      const scrolled = [...region.querySelectorAll(SCROLLING)].map((box) => [box.scrollLeft, box.scrollTop]);
      for (const details of region.querySelectorAll("details[id]")) {
        page.getElementById(details.id)?.toggleAttribute("open", details.open);
      }
      const focused = region.contains(document.activeElement) && document.activeElement.closest("details[id]")?.id;
      region.replaceWith(fresh);
      if (focused) document.getElementById(focused)?.firstElementChild.focus({ preventScroll: true });
      const rows = fresh.querySelectorAll("input.action-select");
      if (rows.length) {
        window.Actions(rows);
        fresh.querySelector("select[name=action]").value = chosen ?? "";
      }
      fresh.querySelectorAll(SCROLLING).forEach((box, n) => scrolled[n] && box.scrollTo(...scrolled[n]));
    }
    labelCells();
    return "live";
  }

  function keepLive() {
    const seconds = Math.max(0, ...regions().map((region) => Number(region.dataset.live)));
    if (!seconds) return;
    setTimeout(async () => {
      let state = "paused";
      if (!document.hidden && !regions().some(inUse)) {
        state = await update().catch(() => "offline");
      }
      document.body.dataset.liveState = state;
      if (state !== "gone") keepLive();
    }, seconds * 1000);
  }

  function showHints(source) {
    const form = source.closest("form");
    const hint = (parent) => {
      const line = Object.assign(document.createElement("p"), { role: "status" });
      parent.append(line);
      return line;
    };
    const lines = {
      scope: hint(form.querySelector(".hs-scope")),
      cron: hint(form.querySelector(".field-refresh_cron")),
    };
    let latest, timer;

    async function ask() {
      const typed = new FormData(form);
      const query = (latest = new URLSearchParams({ bank: source.dataset.bank, id: source.dataset.model }));
      const scope = ["bank", "tags", "tags_match", "tag_groups", "fact_types"];
      for (const name of [...scope, "refresh_cron", "refresh_after_consolidation", "min_refresh_interval_seconds"]) {
        for (const value of typed.getAll(name)) query.append(name, value);
      }
      const hints = await (await fetch(`${source.dataset.url}?${query}`)).json();
      if (query !== latest) return;
      for (const [name, line] of Object.entries(lines)) {
        line.textContent = hints[name].text;
        line.className = `hs-hint hs-notice ${hints[name].ok ? "hs-info" : "hs-warn"}`;
      }
    }

    // The bank's autocomplete announces a change only through jQuery.
    django.jQuery(form).on("input change", () => {
      clearTimeout(timer);
      timer = setTimeout(ask, 200);
    });
    ask();
  }

  function joinFilters(filters) {
    const search = document.getElementById("changelist-search");
    const boxes = [...document.querySelectorAll(".hs-filter input, #searchbar")];
    for (const form of search ? [filters, search] : [filters]) {
      form.addEventListener("formdata", ({ formData }) => {
        for (const { name, value } of boxes) value ? formData.set(name, value) : formData.delete(name);
      });
    }
    for (const box of filters.querySelectorAll("input[list]")) {
      const suggest = async () => {
        const term = box.value;
        const query = new URLSearchParams({ filter: box.name, term, bank: filters.elements.bank?.value ?? "" });
        const { names } = await (await fetch(`${filters.dataset.suggestions}?${query}`)).json();
        if (box.value === term) box.list.replaceChildren(...names.map((name) => new Option(name)));
      };
      let timer;
      for (const type of ["focus", "input"]) {
        box.addEventListener(type, () => {
          clearTimeout(timer);
          timer = setTimeout(suggest, 200);
        });
      }
    }
  }

  // The server takes a form once, but a second click would discard its answer to the first, such as a new key.
  // It also refuses a form that is too large, but by then the text has left the page.
  function guardForms({ maxBytes, tooLarge }) {
    let sentAt = new WeakMap();
    addEventListener("pageshow", () => (sentAt = new WeakMap()));
    document.addEventListener("submit", (event) => {
      const form = event.target;
      if (form.getAttribute("method") !== "post" || event.defaultPrevented) return;
      if (event.submitter?.hasAttribute("data-download")) return; // The page stays, and so must its buttons.
      if (Number(maxBytes) && new URLSearchParams(new FormData(form)).toString().length > Number(maxBytes)) {
        event.preventDefault();
        form.querySelector(".hs-too-large")?.remove();
        const notice = { className: "hs-notice hs-bad hs-too-large", role: "alert", textContent: tooLarge };
        form.prepend(Object.assign(document.createElement("p"), notice));
        form.firstChild.scrollIntoView({ block: "center" });
      } else if (event.timeStamp - sentAt.get(form) < RESEND_MILLISECONDS) {
        event.preventDefault();
      } else {
        sentAt.set(form, event.timeStamp);
      }
    });
  }

  function offerCopy(button) {
    const source = document.getElementById(button.dataset.copies);
    button.hidden = false;
    button.addEventListener("click", () => {
      getSelection().selectAllChildren(source);
      // navigator.clipboard is missing on a site that is served over plain HTTP.
      if (document.execCommand("copy")) button.textContent = "Copied";
    });
  }

  const settings = document.currentScript.dataset;
  // It makes the history's entry a GET, which Back can open.
  if (settings.address) history.replaceState(null, "", settings.address);
  labelCells();
  keepLive();
  guardForms(settings);
  document.querySelectorAll("[data-copies]").forEach(offerCopy);
  const filters = document.querySelector(".hs-filters");
  if (filters) joinFilters(filters);
  const source = document.getElementById("hs-hints");
  if (source) showHints(source);
}
