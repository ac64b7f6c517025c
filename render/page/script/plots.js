// What each plot shows. Without evidence, each gives a sentence instead.

/** Pads the range of some values. @param {number[]} values @param {number} least The smallest span. @returns {[number, number]} */
function rangeOf(values, least) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const pad = Math.max(0, least - (high - low)) / 2 + Math.max(least, high - low) * 0.05;
  return [low - pad, high + pad];
}

/** An axis for measurements, wide enough that noise looks small. @param {number[]} values @param {string} unit */
function valueAxis(values, unit) {
  return {
    range: rangeOf(values, Math.abs(values[0]) * 0.1 || 1),
    /** @param {number} value */
    tick: (value) => (value < 0 && values.every((v) => v >= 0) ? '' : formatValue(value, unit)),
  };
}

/** @param {Row} row */
function describeRow(row) {
  return `${row.workload.name}, ${metricName(row.metric)}, ${row.pair.baseline} → ${row.pair.candidate}: `
    + `${formatValue(row.before, row.unit)} → ${formatValue(row.after, row.unit)}, ${row.change}`
    + `${row.interval ? ` (${row.interval})` : ''}, ${row.status}`;
}

/** @param {Row[]} all @param {(row: Row) => void} open @returns {Chart | string} */
function intervalChart(all, open) {
  const rows = all.filter((row) => row.ratio !== null && row.ratio > 0).sort((a, b) => Number(!a.limit) - Number(!b.limit) || b.harm - a.harm);
  if (rows.length === 0) return all.length === 0 ? 'No row matches the filters.' : 'None of these rows has a ratio to plot.';
  // The axis is fine near no change and logarithmic further out, so that one
  // tenfold change does not hide every 5% one.
  /** @param {number} ratio */
  const place = (ratio) => Math.asinh(Math.log(Math.max(ratio, 1e-9)) / 0.15);
  const marks = rows.map((row, slot) => /** @type {Mark} */ ({
    slot, value: place(row.ratio ?? 1), look: lookOfRow(row),
    span: row.low === null || row.high === null ? undefined : [place(row.low), place(row.high)],
    describe: () => describeRow(row), open: () => open(row),
  }));
  const ends = marks.flatMap(({ value, span }) => (span ? [Math.max(span[0], value - 1), Math.min(span[1], value + 1), value] : [value]));
  const onePair = rows.every((row) => row.pair === rows[0].pair);
  const left = all.length - rows.length;
  return {
    title: 'Changes with their 95% intervals', slots: rows.length, sideways: true, marks, rule: 0,
    name: (slot) => {
      const { workload, metric, pair } = rows[slot];
      return workload.name + (metric === 'time' ? '' : `, ${metricName(metric)}`) + (onePair ? '' : ` vs ${pair.baseline}`);
    },
    range: rangeOf([place(0.95), place(1.05), ...ends], 0),
    ticks: (low, high, pixels) => [1, 2, 0.5, 10, 0.1, 100, 0.01, 1.1, 0.9, 1.25, 0.75, 1.05, 0.95, 1.5, 4, 0.25, 1e4, 0.8, 1.02, 0.98].map(place)
      .reduce((kept, at) => (at >= low && at <= high && kept.every((other) => Math.abs(other - at) > (high - low) * 46 / pixels) ? [...kept, at] : kept), /** @type {number[]} */ ([]))
      .sort((a, b) => a - b),
    tick: (at) => {
      const ratio = Math.exp(Math.sinh(at) * 0.15);
      const change = Math.round(100 * (ratio - 1));
      return change >= 100 ? `${Math.round(ratio)}×` : `${change > 0 ? '+' : change < 0 ? '−' : ''}${Math.abs(change)}%`;
    },
    key: distinct(rows.map((row) => row.status)).map((status) => [lookOf(status), status]),
    hint: `Candidate against baseline, with 95% intervals; rows that are not gated come last, in grey. Drag up or down to zoom, double-click to fit.${
      left > 0 ? ` Only the table has the ${counted(left, 'row')} with a zero or missing side.` : ''}`,
  };
}

/** @param {Index} index @param {Evidence} evidence @param {Measurements | undefined} measured @returns {Chart | string} */
function distributionChart(index, evidence, measured) {
  if (!measured) return 'No worker measured this workload.';
  const { rounds, unit } = measured;
  const groups = rounds.flatMap((targets, round) => targets.map((values, target) => ({ round, target, values }))).filter((g) => g.values.length > 0);
  if (groups.length === 0) return 'No worker measured this workload on a target of this run.';
  /** @param {number} slot */
  const name = (slot) => {
    const { round, target } = groups[slot];
    return index.targets[target] + (rounds.length > 1 ? `, round ${round + 1}` : '') + (evidence.shared[round] ? ' (shared)' : '');
  };
  /** @param {number} target */
  const isCandidate = (target) => index.pairs.some((pair) => pair.candidate === index.targets[target]);
  const [baseline, candidate] = [{ sign: '○', tone: 'dim' }, { sign: '●', tone: 'other' }];
  return {
    title: `Each worker's ${metricName(measured.metric)}`, slots: groups.length, sideways: true, pitch: Math.max(16, Math.min(70, 190 / groups.length)), name,
    ...valueAxis(groups.flatMap((g) => g.values), unit),
    marks: groups.flatMap(({ values, target }, slot) => values.map((value, i) => ({
      slot: slot + ((i + 0.5) / values.length - 0.5) * 0.5, value, look: isCandidate(target) ? candidate : baseline,
      describe: () => `${name(slot)}, worker ${i + 1}: ${formatOriginal(value, unit)}`,
    }))),
    key: [[baseline, 'baseline'], [candidate, 'candidate']],
    hint: `Each mark is one fresh process.${rounds.length > 1 ? ' Compare within a round, since a machine drifts between rounds.' : ''}${
      evidence.shared.includes(true) ? ' In a shared round other items ran first in the same worker.' : ''}`,
  };
}

/** @param {Index} index @param {Measurements | undefined} measured @returns {Chart | string} */
function seriesChart(index, measured) {
  const marks = (measured?.series ?? []).flatMap((value, slot) => (value === null ? [] : [{
    slot, value, look: { sign: '●', tone: 'better' },
    describe: () => `${index.targets[slot]}: ${formatOriginal(value, measured?.unit ?? '')}`,
  }]));
  if (!measured || marks.length < 2) return 'Fewer than two targets have evidence, so there is no series.';
  return {
    title: `${metricName(measured.metric)} across versions`, slots: index.targets.length, name: (slot) => index.targets[slot], marks,
    ...valueAxis(marks.map((mark) => mark.value), measured.unit),
    lines: [{ values: measured.series, tone: 'better', dash: [] }],
    hint: 'Targets are put on one scale by their ratios within rounds.',
  };
}

const curveStyles = [
  { metric: 'time', sign: '●', tone: 'better', dash: [] },
  { metric: 'gc_time', sign: '◇', tone: 'unsure', dash: [2, 3] },
  { metric: 'bytes', sign: '■', tone: 'other', dash: [7, 4] },
  { metric: 'allocations', sign: '▲', tone: 'good', dash: [7, 3, 2, 3] },
];

/** Each metric over its own minimum. Zero over zero is 1, and more than zero over zero has no ratio. @param {Evidence} evidence */
function curvesOf(evidence) {
  return curveStyles.flatMap((style) => {
    const measured = evidence.metrics.find((m) => m.metric === style.metric);
    if (!measured?.series.some((value) => value !== null)) return [];
    const least = Math.min(...measured.series.filter((value) => value !== null));
    const values = measured.series.map((value) => (value === null ? null : least > 0 ? value / least : value === 0 ? 1 : null));
    return [{ ...style, measured, values }];
  });
}

/** @param {Index} index @param {ReturnType<typeof curvesOf>} curves @returns {Chart | string} */
function curveChart(index, curves) {
  const marks = index.targets.flatMap((target, slot) => curves.flatMap((curve) => {
    const [value, original] = [curve.values[slot], curve.measured.series[slot]];
    if (value === null || original === null) return [];
    // Curves often coincide at 1, where their marks stand side by side.
    const near = curves.filter((other) => Math.abs((other.values[slot] ?? 0) - value) < 0.005 * value);
    return [{
      slot: slot + (near.indexOf(curve) - (near.length - 1) / 2) * Math.min(0.2, 0.024 * index.targets.length), value, look: curve,
      describe: () => `${target}, ${metricName(curve.metric)}: ${formatOriginal(original, curve.measured.unit)}, ${value.toFixed(2)}× its minimum`,
    }];
  }));
  if (distinct(marks.map((mark) => Math.round(mark.slot))).length < 2) return 'Fewer than two targets have times or allocations, so there are no curves.';
  const unbounded = curves.filter((c) => c.values.some((value, i) => value === null && c.measured.series[i] !== null));
  return {
    title: 'Time, GC and memory, each over its own minimum', slots: index.targets.length, name: (slot) => index.targets[slot], marks,
    range: rangeOf([1.1, ...marks.map((mark) => mark.value)], 0), tick: (value) => `${digits(value)}×`,
    lines: curves, key: curves.map((curve) => [curve, metricName(curve.metric)]),
    hint: unbounded.length === 0 ? '1× is the best of all targets.'
      : `The minimum of ${new Intl.ListFormat('en').format(unbounded.map((c) => metricName(c.metric)))} is zero: zero is drawn at 1×, and only the table has larger values.`,
  };
}

/** @param {Index} index @param {ReturnType<typeof curvesOf>} curves */
function curveTable(index, curves) {
  return tableOf(['Target', ...curves.map((curve) => metricName(curve.metric))], index.targets.map((target, slot) =>
    [shorten(target, 24), ...curves.map(({ measured }) => formatValue(measured.series[slot], measured.unit))]), 1);
}
