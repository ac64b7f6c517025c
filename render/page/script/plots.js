// What each plot shows. Without evidence, each gives a sentence instead.

/** Pads the range of some values. @param {number[]} values @param {number} least The smallest span. @returns {[number, number]} */
function rangeOf(values, least) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const pad = Math.max(0, least - (high - low)) / 2 + Math.max(least, high - low) * 0.05;
  return [low - pad, high + pad];
}

/** @param {number[]} values */
function medianOf(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The least and most of the values that are near their group, so that an outlier does not flatten the rest. @param {number[][]} groups */
function usualBounds(groups) {
  const middles = groups.map(medianOf);
  const scatter = medianOf(groups.flatMap((values, i) => values.map((value) => Math.abs(value - middles[i]))));
  const usual = groups.flatMap((values, i) => values.filter((value) => Math.abs(value - middles[i]) <= Math.max(10 * scatter, 0.1 * Math.abs(middles[i]))));
  return [usual.reduce((a, b) => Math.min(a, b)), usual.reduce((a, b) => Math.max(a, b))];
}

/** The pixels from one worker's mark to the next, which let a pointer tell them apart. */
const workerPitch = 9;

/** @param {Index} index @param {Evidence} evidence @param {Measurements | undefined} measured @returns {Chart | string} */
function distributionChart(index, evidence, measured) {
  if (!measured) return 'No worker measured this workload.';
  const { rounds, unit } = measured;
  const groups = rounds.flatMap((targets, round) => targets.map((values, target) => ({ round, target, values }))).filter((g) => g.values.length > 0);
  if (groups.length === 0) return 'No worker measured this workload on a target of this run.';
  /** @param {number} slot */
  const name = (slot) => {
    const { round, target } = groups[slot];
    return [index.targets[target], rounds.length > 1 && `round ${round + 1}`, evidence.shared[round] && 'shared'].filter(Boolean).join('\n');
  };
  /** @param {number} target */
  const isCandidate = (target) => index.pairs.some((pair) => pair.candidate === index.targets[target]);
  const [baseline, candidate] = [{ sign: '○', tone: 'dim' }, { sign: '●', tone: 'other' }];
  const [low, high] = usualBounds(groups.map((g) => g.values));
  const places = Math.max(...groups.map((g) => g.values.length), 3) + 2;
  const [offLow, offHigh] = [{ sign: '◀', tone: 'unsure' }, { sign: '▶', tone: 'unsure' }];
  const range = rangeOf([low, high], Math.abs(low) * 0.1 || 1);
  const marks = groups.flatMap(({ values, target }, slot) => values.map((value, i) => ({
    slot: slot + (i - (values.length - 1) / 2) / places, value: Math.max(range[0], Math.min(range[1], value)),
    look: value < range[0] ? offLow : value > range[1] ? offHigh : isCandidate(target) ? candidate : baseline,
    describe: () => `${name(slot).replaceAll('\n', ', ')}, worker ${i + 1}: ${formatOriginal(value, unit)}`,
  })));
  /** @type {[Look, string][]} */
  const key = [[baseline, 'baseline'], [candidate, 'candidate'], [offLow, 'off the scale'], [offHigh, 'off the scale']];
  return {
    title: `Each worker's ${metricName(measured.metric)}`, slots: groups.length, pitch: workerPitch * places, name, range, marks,
    // Rounding can leave a tick a hair away from zero.
    tick: (value) => (value < 0 && low >= 0 ? '' : formatValue(Math.abs(value) < 1e-9 * (range[1] - range[0]) ? 0 : value, unit)),
    key: key.filter(([look]) => marks.some((mark) => mark.look === look)),
    hint: `Each mark is one fresh process.${rounds.length > 1 ? ' Compare within a round, since a machine drifts between rounds.' : ''}${
      evidence.shared.includes(true) ? ' In a shared round other items ran first in the same worker.' : ''}`,
  };
}

const curveStyles = [
  { metric: 'time', sign: '●', tone: 'better', dash: [] },
  { metric: 'gc_time', sign: '◇', tone: 'unsure', dash: [2, 3] },
  { metric: 'bytes', sign: '■', tone: 'other', dash: [7, 4] },
  { metric: 'allocations', sign: '▲', tone: 'good', dash: [7, 3, 2, 3] },
];

/**
 * The usual metrics and the chosen one, each over its own minimum. Zero over zero is 1, and more than zero over zero has no ratio.
 * @param {Evidence} evidence @param {string} chosen
 */
function curvesOf(evidence, chosen) {
  const extra = curveStyles.some(({ metric }) => metric === chosen) ? [] : [{ metric: chosen, sign: '▼', tone: 'ink', dash: [] }];
  return [...curveStyles, ...extra].flatMap((style) => {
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
  if (distinct(marks.map((mark) => Math.round(mark.slot))).length < 2) return 'Fewer than two targets have evidence, so there are no curves.';
  const unbounded = curves.filter((c) => c.values.some((value, i) => value === null && c.measured.series[i] !== null));
  return {
    title: 'Each metric over its own minimum', slots: index.targets.length, name: (slot) => index.targets[slot], marks,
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
