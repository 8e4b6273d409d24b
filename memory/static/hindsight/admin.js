// Regions that update themselves, and the hints of the mental model form. Every page works without them.
"use strict";
{
  const regions = () => [...document.querySelectorAll("[data-live]")];

  // Replacing a region would take away what its reader has ticked, selected or is choosing.
  const inUse = (region) =>
    region.querySelector("input:checked, select:focus, :focus-visible") ||
    (!getSelection().isCollapsed && region.contains(getSelection().anchorNode));

  function labelCells() {
    const table = document.getElementById("result_list");
    const labels = [...(table?.tHead.rows[0].cells ?? [])].map((cell) => cell.textContent.trim());
    for (const cell of table?.querySelectorAll("td") ?? []) {
      if (labels[cell.cellIndex]) cell.dataset.label = labels[cell.cellIndex];
    }
  }

  async function update() {
    const response = await fetch(location.href, { redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (regions().some(inUse)) return;
    for (const region of regions()) {
      const fresh = page.getElementById(region.id);
      if (!fresh) continue;
      const chosen = region.querySelector("select[name=action]")?.value;
      const scrolled = region.querySelector(".results")?.scrollLeft;
      region.replaceWith(fresh);
      const rows = fresh.querySelectorAll("input.action-select");
      if (rows.length) {
        window.Actions(rows);
        fresh.querySelector("select[name=action]").value = chosen ?? "";
      }
      if (scrolled) fresh.querySelector(".results")?.scrollTo(scrolled, 0);
    }
    labelCells();
  }

  function keepLive() {
    const seconds = Math.max(0, ...regions().map((region) => Number(region.dataset.live)));
    if (!seconds) return;
    setTimeout(async () => {
      let state = "paused";
      if (!document.hidden && !regions().some(inUse)) {
        state = await update().then(() => "live", () => "offline");
      }
      document.body.dataset.liveState = state;
      keepLive();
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
      const query = (latest = new URLSearchParams({ bank: source.dataset.bank }));
      for (const name of ["bank", "tags", "tags_match", "tag_groups", "fact_types", "refresh_cron"]) {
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

  labelCells();
  keepLive();
  const source = document.getElementById("hs-hints");
  if (source) showHints(source);
}
