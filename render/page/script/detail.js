// Everything known about one workload.

class WorkloadDetail {
  /** @param {Index} index @param {Row[]} rows The most important first. */
  constructor(index, rows) {
    this.index = index;
    this.rows = rows;
    this.flame = new FlameControls(index);
    /** @type {Evidence} */
    this.evidence = { metrics: [], shared: [] };
    /** The comparison through which the workload was opened. */
    this.pair = rows[0].pair;
    offer('detail-workload', index.workloads.map((w, i) => [String(i), w.name]));
    byId('detail-workload').onchange = async () => {
      await this.show(this.owner(), control('detail-metric').value);
      announceChoice('detail');
    };
    byId('detail-metric').onchange = () => {
      this.drawMetric();
      announceChoice('detail');
    };
  }

  owner() {
    return Number(control('detail-workload').value);
  }

  /** @returns {Record<string, string>} */
  choices() {
    const { baseline, candidate } = this.pair;
    const workload = this.index.workloads[this.owner()].id;
    return { workload, metric: control('detail-metric').value, baseline, candidate, ...this.flame.choices() };
  }

  /** Whatever is not chosen, or is not in this report, is that of the most important row. @param {URLSearchParams} choices */
  async restore(choices) {
    const [worst] = this.rows;
    const owner = this.index.workloads.findIndex(({ id }) => id === choices.get('workload'));
    this.pair = this.index.pairs.find((p) => p.baseline === choices.get('baseline') && p.candidate === choices.get('candidate')) ?? worst.pair;
    this.flame.forget();
    await this.show(owner < 0 ? worst.owner : owner, choices.get('metric') ?? worst.metric);
    this.flame.restore(choices);
  }

  /** @param {number} owner @param {string} metric */
  async show(owner, metric) {
    const { index } = this;
    control('detail-workload').value = String(owner);
    const [evidence, profiles] = await Promise.all([loadEvidence(index, owner), loadProfiles(index, owner)]);
    // Another workload may have been chosen meanwhile.
    if (this.owner() !== owner) return;
    const workload = index.workloads[owner];
    this.evidence = evidence;
    byId('detail-title').textContent = shorten(workload.name, 160);
    byId('verdicts').replaceChildren(...Object.entries(workload.verdicts).map(([name, outcome]) =>
      element('div', {}, element('dt', {}, name), badge('dd', outcome || 'not checked'))));
    const facts = [[workload.collector, workload.place, ...(workload.tags ?? []).map((tag) => `tag ${tag}`)].filter(Boolean).join(' · '), ...workload.notes ?? []];
    byId('facts').replaceChildren(...facts.map((fact) => element('li', {}, shorten(fact, 600))));
    offer('detail-metric', evidence.metrics.map((m) => [m.metric, metricName(m.metric)]));
    setControl('detail-metric', metric);
    byId('sites').replaceChildren(...allocationSites(profiles, (target) =>
      evidence.metrics.find((m) => m.metric === 'allocations')?.series[index.targets.indexOf(target)] ?? null));
    this.flame.load(profiles, workload.culprits ?? [], this.pair);
    this.drawMetric();
  }

  drawMetric() {
    const { index, evidence } = this;
    const [owner, metric] = [this.owner(), control('detail-metric').value];
    const rows = this.rows.filter((row) => row.owner === owner && (row.metric === metric || !metric));
    byId('detail-rows').replaceChildren(...rows.map(rowInWords));
    showChart(byId('distribution'), distributionChart(index, evidence, evidence.metrics.find((m) => m.metric === metric)));
    const curves = curvesOf(evidence, metric);
    showChart(byId('curves'), curveChart(index, curves));
    byId('curve-values').replaceChildren(curves.length > 0 ? curveTable(index, curves) : '');
    this.flame.show(metric === 'bytes' || metric === 'allocations');
  }
}

/** @param {Row} row */
function rowInWords(row) {
  const { baseline, candidate } = row.pair;
  const facts = [
    `${shorten(baseline, 24)} ${formatValue(row.before, row.unit)} → ${shorten(candidate, 24)} ${formatValue(row.after, row.unit)}`,
    row.interval === 'exact' || !row.interval ? row.interval : `95% interval ${row.interval}`,
    row.limit ? `limit ${row.limit}` : 'not gated', row.remark,
  ];
  return element('li', {}, badge('span', row.status, lookOfRow(row)), ' ', changeOf(row), ' · ', facts.filter(Boolean).join(' · '));
}

/**
 * The lines that allocate on each target, charged to the deepest frame in the user's own code.
 * @param {Profile[]} profiles @param {(target: string) => Maybe} measuredCount
 */
function allocationSites(profiles, measuredCount) {
  const most = 12;
  const rows = profiles.filter((p) => p.kind === 'allocations').reverse().flatMap(({ frames, stacks, target }) => {
    /** @type {Map<number, {bytes: number, count: number}>} */
    const sites = new Map();
    const sampled = stacks.reduce((sum, stack) => sum + (stack.count ?? 0), 0);
    const scale = (measuredCount(target) ?? sampled) / (sampled || 1);
    let total = 0;
    for (const stack of stacks) {
      const site = stack.frames.findLast((i) => frames[i].own) ?? stack.frames[stack.frames.length - 1];
      const { bytes, count } = sites.get(site) ?? { bytes: 0, count: 0 };
      sites.set(site, { bytes: bytes + stack.value, count: count + (stack.count ?? 0) * scale });
      total += stack.value;
    }
    /** @param {string} name @param {string} place @param {{bytes: number, count: number}} cost */
    const line = (name, place, { bytes, count }) => [
      shorten(place, 60), shorten(name, 60), shorten(target, 24), formatValue(bytes, 'B'), `≈ ${formatValue(Number(count.toPrecision(3)), 'count')}`,
      element('span', {}, element('meter', { value: String(bytes / total), 'aria-hidden': 'true' }), element('span', { class: 'share' }, formatShare(bytes / total))),
    ];
    const ranked = [...sites].sort((a, b) => b[1].bytes - a[1].bytes);
    const rest = ranked.slice(most).reduce((sum, [, cost]) => ({ bytes: sum.bytes + cost.bytes, count: sum.count + cost.count }), { bytes: 0, count: 0 });
    return [
      ...ranked.slice(0, most).map(([i, cost]) => line(frames[i].function, placeOf(frames[i]), cost)),
      ...(ranked.length > most ? [line('', counted(ranked.length - most, 'other site'), rest)] : []),
    ];
  });
  if (rows.length === 0) return [sentence('No allocation of this workload was profiled.')];
  return [
    tableOf(['Line', 'Function', 'Target', 'Bytes', 'Allocations', 'Share of bytes'], rows, 3),
    sentence('Estimates for one evaluation: the measured totals, shared out by a sample of the allocations.'),
  ];
}
