// Numbers and names in words. Rows arrive already worded; plots need their own.

const wholeNumber = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en', { minimumSignificantDigits: 3, maximumSignificantDigits: 3, roundingMode: 'halfEven' });
const everyDigit = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

/** @param {number} value */
function digits(value) {
  return (value === 0 || Math.abs(value) >= 99.95 ? wholeNumber : threeDigits).format(value);
}

/** A measurement in the unit that suits its size. @param {Maybe} value @param {string} unit */
function formatValue(value, unit) {
  if (value === null) return '–';
  if (unit === 'count' || unit === '') return Number.isInteger(value) ? wholeNumber.format(value) : digits(value);
  if (unit === 'ns' && value > 0 && value < 0.001) return 'under 0.001 ns';
  if (unit === 'B' && Number.isInteger(value) && Math.abs(value) < 1024) return `${value} B`;
  const step = unit === 'B' ? 1024 : 1000;
  const units = unit === 'ns' ? ['ns', 'µs', 'ms', 's'] : unit === 'B' ? ['B', 'KiB', 'MiB', 'GiB', 'TiB'] : [unit];
  while (units.length > 1 && Math.abs(value) >= step - 0.5) {
    value /= step;
    units.shift();
  }
  return `${digits(value)} ${units[0]}`;
}

/** A measurement, followed by its original value and unit when they differ. @param {number} value @param {string} unit */
function formatOriginal(value, unit) {
  const short = formatValue(value, unit);
  const original = everyDigit.format(value) + (unit === 'count' ? '' : ` ${unit}`);
  return short === original || short.startsWith('under') ? short : `${short} (${original})`;
}

/** @param {number} fraction */
function formatShare(fraction) {
  return `${(100 * fraction).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${wholeNumber.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} text @param {number} length */
function shorten(text, length) {
  const letters = [...text];
  const tail = Math.floor(length / 2);
  return letters.length <= length ? text : `${letters.slice(0, length - tail - 1).join('')}…${letters.slice(-tail).join('')}`;
}

/** @param {string} metric */
function metricName(metric) {
  return metric === 'gc_time' ? 'GC time' : metric.replace(/^(compile|load|precompile)_time$/, '$1 time');
}

/** @param {{file: string, line: number}} frame */
function placeOf(frame) {
  return frame.line > 0 ? `${frame.file}:${frame.line}` : frame.file;
}

/**
 * Each status has a sign as well as a colour, so none needs colour to be read.
 * @typedef {{sign: string, tone: string}} Look
 * @param {string} status @returns {Look}
 */
function lookOf(status) {
  switch (status) {
    case 'failed': return { sign: '✕', tone: 'worse' };
    case 'regressed': return { sign: '▲', tone: 'worse' };
    case 'suspected': return { sign: '△', tone: 'worse' };
    case 'improved': return { sign: '▼', tone: 'better' };
    case 'passed': case 'complete': return { sign: '✓', tone: 'good' };
    case 'accepted': return { sign: '▲', tone: 'unsure' };
    case 'inconclusive': case 'unavailable': return { sign: '◇', tone: 'unsure' };
    case 'unchanged': return { sign: '●', tone: 'dim' };
    default: return { sign: '○', tone: 'dim' };
  }
}

/** A row that is not gated has no part in the verdict, and so no colour. @param {Row} row @returns {Look} */
function lookOfRow(row) {
  const look = lookOf(row.status);
  return row.limit ? look : { ...look, tone: 'dim' };
}

/** @param {string} tag @param {string} status @param {Look} [look] */
function badge(tag, status, { sign, tone } = lookOf(status)) {
  return element(tag, { 'data-tone': tone }, `${sign} ${status.replace('_', ' ')}`);
}
