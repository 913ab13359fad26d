// Under each line chart MLflow lists every run, even one whose k is of another kind. Leave those that have a line.
new MutationObserver(() => {
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const lines = (plot.data ?? []).filter((trace) => trace.type !== "bar" && trace.y?.length > 1);
    const legend = lines.length ? plot.parentElement.parentElement.nextElementSibling : null;
    for (const entry of legend?.children ?? []) {
      const isDrawn = lines.some((line) => entry.textContent.startsWith(`${line.name} (`));
      entry.style.display = isDrawn ? "" : "none";
    }
  }
}).observe(document.documentElement, { childList: true, subtree: true });
