// Everything known about one workload.

class WorkloadDetail {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.flame = new FlameControls(index);
    /** @type {Evidence} */
    this.evidence = { metrics: [], shared: [] };
    offer('detail-workload', index.workloads.map((w, i) => [String(i), w.name]));
    byId('detail-workload').onchange = () => this.show(Number(control('detail-workload').value), control('detail-metric').value);
    byId('detail-metric').onchange = () => this.drawMetric();
  }

  /** @param {Row} row */
  async open(row) {
    await this.show(row.owner, row.metric, row.pair);
    byId('detail-title').focus({ preventScroll: true });
    byId('detail').scrollIntoView();
  }

  /** @param {number} owner @param {string} metric @param {Pair} [pair] */
  async show(owner, metric, pair) {
    const { index } = this;
    control('detail-workload').value = String(owner);
    const [evidence, profiles] = await Promise.all([loadEvidence(index, owner), loadProfiles(index, owner)]);
    // Another workload may have been chosen meanwhile.
    if (control('detail-workload').value !== String(owner)) return;
    const workload = index.workloads[owner];
    this.evidence = evidence;
    byId('detail-title').textContent = shorten(workload.name, 160);
    byId('verdicts').replaceChildren(...Object.entries(workload.verdicts).map(([name, outcome]) =>
      element('div', {}, element('dt', {}, name), badge('dd', outcome || 'not checked'))));
    const facts = [[workload.collector, workload.place, ...(workload.tags ?? []).map((tag) => `tag ${tag}`)].filter(Boolean).join(' · '), ...workload.notes ?? []];
    byId('facts').replaceChildren(...facts.map((fact) => element('li', {}, shorten(fact, 600))));
    offer('detail-metric', evidence.metrics.map((m) => [m.metric, metricName(m.metric)]));
    if (evidence.metrics.some((m) => m.metric === metric)) control('detail-metric').value = metric;
    this.drawMetric();
    const curves = curvesOf(evidence);
    showChart(byId('curves'), curveChart(index, curves));
    byId('curve-values').replaceChildren(curves.length > 0 ? curveTable(index, curves) : '');
    byId('sites').replaceChildren(...allocationSites(profiles));
    this.flame.show(profiles, metric === 'bytes' || metric === 'allocations', pair);
  }

  drawMetric() {
    const measured = this.evidence.metrics.find((m) => m.metric === control('detail-metric').value);
    showChart(byId('distribution'), distributionChart(this.index, this.evidence, measured));
    showChart(byId('series'), seriesChart(this.index, measured));
  }
}

/** The lines that allocate on each target, charged to the deepest frame in the user's own code. @param {Profile[]} profiles */
function allocationSites(profiles) {
  const most = 12;
  const rows = profiles.filter((p) => p.kind === 'allocations').reverse().flatMap(({ frames, stacks, target }) => {
    /** @type {Map<number, {bytes: number, count: number}>} */
    const sites = new Map();
    let total = 0;
    for (const stack of stacks) {
      const site = stack.frames.findLast((i) => frames[i].own) ?? stack.frames[stack.frames.length - 1];
      const { bytes, count } = sites.get(site) ?? { bytes: 0, count: 0 };
      sites.set(site, { bytes: bytes + stack.value, count: count + (stack.count ?? 0) });
      total += stack.value;
    }
    /** @param {string} name @param {string} place @param {{bytes: number, count: number}} cost */
    const line = (name, place, { bytes, count }) => [
      shorten(target, 24), shorten(name, 60), shorten(place, 60), formatValue(bytes, 'B'), formatValue(count, 'count'),
      element('span', {}, element('meter', { value: String(bytes / total), 'aria-hidden': 'true' }), element('span', { class: 'share' }, formatShare(bytes / total))),
    ];
    const ranked = [...sites].sort((a, b) => b[1].bytes - a[1].bytes);
    const rest = ranked.slice(most).reduce((sum, [, cost]) => ({ bytes: sum.bytes + cost.bytes, count: sum.count + cost.count }), { bytes: 0, count: 0 });
    return [
      ...ranked.slice(0, most).map(([i, cost]) => line(frames[i].function, placeOf(frames[i]), cost)),
      ...(ranked.length > most ? [line(counted(ranked.length - most, 'other site'), '', rest)] : []),
    ];
  });
  if (rows.length === 0) return [sentence('No allocation of this workload was profiled.')];
  return [tableOf(['Target', 'Function', 'Line', 'Bytes', 'Allocations', 'Share of bytes'], rows, 3), sentence('For one evaluation.')];
}
