// MLflow keeps its mode and each experiment's charts in the browser, and falls back on them after a reload or Back.
// This script runs before MLflow's own, and makes the prepared view what it falls back on.
(() => {
  const VIEW_TAG = "mlflow.sharedViewState.bestk";
  const EXPERIMENT_STATE = /^MLflowLocalStorage-.*-ExperimentPage-\["(\d+)"\]-ReactComponentState$/;
  const DEFAULTS = new Map([
    ["mlflow.workflowType_v1", '"machine_learning"'],
    ["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true"], // or its panel covers the charts
  ]);
  const getItem = Storage.prototype.getItem;
  const checked = new Set();

  function fetchExperiment(id) {
    const request = new XMLHttpRequest(); // MLflow reads its storage without waiting, so neither can we
    request.open("GET", `ajax-api/2.0/mlflow/experiments/get?experiment_id=${id}`, false);
    request.send();
    return JSON.parse(request.responseText).experiment;
  }

  function stored(key) {
    return JSON.parse(getItem.call(localStorage, key));
  }

  // The user's own changes are kept, and each prepared chart is offered once.
  function adoptView(key, id) {
    const experiment = fetchExperiment(id);
    const tag = experiment?.tags?.find((each) => each.key === VIEW_TAG);
    if (!tag) return;
    const prepared = JSON.parse(JSON.parse(tag.value).state);
    const offered = stored(`bestk.offered.${id}`);
    const isKnown = offered?.created === experiment.creation_time; // another project may have had this port and id
    const state = (isKnown && stored(key)) || prepared;
    if (state !== prepared) {
      const added = prepared.compareRunCharts.filter((chart) => !offered.charts.includes(chart.uuid));
      const isReplaced = (chart) => chart.isGenerated && added.some((ours) => ours.metricKey === chart.metricKey);
      state.compareRunCharts = [...added, ...(state.compareRunCharts ?? []).filter((chart) => !isReplaced(chart))];
    }
    const charts = prepared.compareRunCharts.map((chart) => chart.uuid);
    localStorage.setItem(key, JSON.stringify(state));
    localStorage.setItem(`bestk.offered.${id}`, JSON.stringify({ created: experiment.creation_time, charts }));
  }

  Storage.prototype.getItem = function (key) {
    const experimentId = EXPERIMENT_STATE.exec(key)?.[1];
    if (experimentId && !checked.has(key)) {
      checked.add(key);
      try {
        adoptView(key, experimentId);
      } catch (error) {
        console.warn("The prepared view was not loaded.", error);
      }
    }
    return getItem.call(this, key) ?? DEFAULTS.get(key) ?? null;
  };
})();
