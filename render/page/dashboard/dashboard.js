// The dashboard. Its view is all in the address: #search=TEXT&page=N, or #workload=ID&metric=NAME.

const trendsPerPage = 50;
const mostFindings = 200;

class Dashboard {
  /** @param {Overview} overview */
  constructor(overview) {
    this.overview = overview;
    addEventListener('hashchange', async () => {
      await this.show();
      if (!byId('trend').hidden) byId('trend-title').focus();
    });
    control('search').oninput = () => this.turnTo(0);
    const remarked = overview.commits.filter((commit) => commit.skipped ?? commit.note).slice(-mostFindings).reverse();
    const rows = remarked.map((commit) => [this.commitCell(commit), commit.skipped ?? commit.note ?? '']);
    byId('remarks').hidden = rows.length === 0;
    byId('remarked').append(tableOf(['Commit', 'Remark'], rows, 2));
  }

  /** @param {number} page */
  turnTo(page) {
    const choices = new URLSearchParams({ search: control('search').value, page: String(page + 1) });
    history.replaceState(null, '', `#${choices}`);
    return this.show();
  }

  async show() {
    const choices = new URLSearchParams(location.hash.slice(1));
    const { trends, steps } = this.overview;
    const [id, metric] = [choices.get('workload'), choices.get('metric')];
    const chosen = trends.findIndex((trend) => trend.workload_id === id && trend.metric === metric);
    byId('overview').hidden = chosen >= 0;
    byId('trend').hidden = chosen < 0;
    if (chosen >= 0) {
      this.showFindings(steps.filter((step) => step.trend === chosen));
      await this.showTrend(chosen);
      return;
    }
    setControl('search', choices.get('search') ?? '');
    const words = control('search').value.toLowerCase().split(/\s+/);
    const names = trends.map((trend) => `${trend.workload} ${trend.metric}`.toLowerCase());
    const matches = names.map((name) => words.every((word) => name.includes(word)));
    this.showOverview(trends.filter((_, i) => matches[i]), Math.floor(Number(choices.get('page'))) - 1 || 0);
    this.showFindings(steps.filter((step) => matches[step.trend]));
  }

  /** @param {Trend[]} trends @param {number} wanted */
  showOverview(trends, wanted) {
    const last = Math.max(0, Math.ceil(trends.length / trendsPerPage) - 1);
    const page = Math.max(0, Math.min(last, wanted));
    const shown = trends.slice(page * trendsPerPage, (page + 1) * trendsPerPage);
    const titles = ['Workload', 'Metric', 'Total', '95% interval', 'Course'];
    byId('trends').replaceChildren(tableOf(titles, shown.map((trend) => [
      trendLink(trend), metricName(trend.metric), sizeOf(trend), trend.words.Interval, element('code', {}, trend.line),
    ]), 5));
    const all = counted(trends.length, 'trend');
    byId('shown').textContent = `${shown.length} of ${all}, page ${page + 1} of ${last + 1}`;
    control('page-previous').disabled = page === 0;
    control('page-next').disabled = page === last;
    byId('page-previous').onclick = () => this.turnTo(page - 1);
    byId('page-next').onclick = () => this.turnTo(page + 1);
  }

  /** @param {Finding[]} findings */
  showFindings(findings) {
    const { commits, trends } = this.overview;
    const rows = findings.slice(0, mostFindings).map((found) => {
      const [trend, where] = [trends[found.trend], this.commitCell(commits[found.at])];
      if (found.creep || found.span > 1) {
        const others = `the commits since ${shortName(commits[found.since])}`;
        where.append(sentence(found.creep ? `Creep over ${others}` : `Or any of ${others}`));
      }
      const remark = { accepted: ' accepted', inconclusive: ' not confirmed' }[found.status] ?? '';
      const { Interval, Culprit } = found.words;
      return [where, trendLink(trend), metricName(trend.metric), sizeOf(found, remark), Interval, Culprit];
    });
    const titles = ['Commit', 'Workload', 'Metric', 'Change', '95% interval', 'Function'];
    byId('steps').replaceChildren(rows.length === 0 ? sentence('There are none.') : tableOf(titles, rows, 6));
    const left = findings.length - rows.length;
    if (left > 0) byId('steps').append(sentence(`Search to see the other ${counted(left, 'step')}.`));
  }

  /** @param {Commit} commit */
  commitCell(commit) {
    const { source } = this.overview;
    /** @param {string} text @param {string} path */
    const link = (text, path) => (source && isHash(commit) ? element('a', { href: `${source}/${path}` }, text) : text);
    const name = element('code', {}, link(shortName(commit), `commit/${commit.commit}`));
    const pull = commit.pull ? link(`#${commit.pull}`, `pull/${commit.pull}`) : '';
    const origin = element('span', { class: 'hint' }, commit.author ?? '', ' ', pull);
    return element('div', { class: 'commit' }, name, ` ${commit.subject ?? ''} `, origin);
  }

  /** @param {number} index */
  async showTrend(index) {
    const trend = this.overview.trends[index];
    const details = [trend.words.Interval, trend.words.Values].filter(Boolean).map((text) => ` · ${text}`);
    byId('trend-title').textContent = `${trend.workload}: ${metricName(trend.metric)}`;
    byId('trend-total').replaceChildren('In all: ', sizeOf(trend), ...details);
    const levels = await levelsOf(this.overview, index);
    const tooFew = 'It has been measured at too few commits to draw.';
    showChart(byId('trend-chart'), levels.length < 2 ? tooFew : trendChart(this.overview, index, levels));
  }
}

/** @param {Trend} trend */
function trendLink(trend) {
  const choices = new URLSearchParams({ workload: trend.workload_id, metric: trend.metric });
  return element('a', { href: `#${choices}` }, shorten(trend.workload, 90));
}

/** @param {Trend | Finding} change @param {string} [remark] */
function sizeOf({ status, words }, remark = '') {
  const { sign, tone } = lookOf(status);
  return element('span', { 'data-tone': tone }, `${sign} ${words.Size}${remark}`);
}

/**
 * A trend over the commits, each level holding until the next.
 * @param {Overview} overview @param {number} index @param {Level[]} levels @returns {Chart}
 */
function trendChart({ commits, steps, trends }, index, levels) {
  const stepAt = new Map(steps.filter((step) => step.trend === index && !step.creep).map((step) => [step.at, step]));
  const measured = new Map(levels.map((level) => [level[0], level]));
  const [release, around] = [{ sign: '■', tone: 'other' }, { sign: '◇', tone: 'unsure' }];
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Maybe[][]} */
  const [middle, low, high] = [[], [], []];
  /** @type {Level | undefined} */
  let level;
  commits.forEach((commit, slot) => {
    level = slot > levels[levels.length - 1][0] ? undefined : measured.get(slot) ?? level;
    const [, ratio, margin] = level ?? [0, NaN, 0];
    middle.push(level ? ratio : null);
    low.push(level ? ratio / (1 + margin) : null);
    high.push(level ? ratio * (1 + margin) : null);
    const step = stepAt.get(slot);
    if (!level || !(measured.has(slot) || commit.release || commit.note)) return;
    const look = step ? lookOf(step.status) : commit.release ? release : commit.note ? around : lookOf('unchanged');
    const height = measured.has(slot) ? `${digits(ratio)}×` : `about ${digits(ratio)}×`;
    const place = `${shortName(commit)} ${commit.subject ?? ''}: ${height}`;
    const describe = () => [place, step && `here ${step.words.Size}`, commit.note].filter(Boolean).join('; ');
    marks.push({ slot, value: ratio, look, describe });
  });
  const least = Math.min(0.95, ...levels.map(([, ratio, margin]) => ratio / (1 + margin)));
  const most = Math.max(1.05, ...levels.map(([, ratio, margin]) => ratio * (1 + margin)));
  const room = (most - least) / 20;
  return {
    title: `${trends[index].workload} over the commits`,
    slots: commits.length,
    name: (slot) => shortName(commits[slot]),
    range: [Math.max(0, least - room), most + room],
    tick: (value) => `${digits(value)}×`,
    marks,
    lines: [
      { values: middle, tone: 'ink', dash: [] },
      ...[low, high].map((values) => ({ values, tone: 'dim', dash: [3, 3] })),
    ],
    key: [
      [lookOf('regressed'), 'worse'], [lookOf('improved'), 'better'], [release, 'release'],
      [around, 'Julia or a dependency'], [lookOf('unchanged'), 'measured'],
    ],
    hint: 'Levels are relative to the first, from ratios measured side by side. ' +
      'Dashed lines are the 95% interval, where it is known. Drag to zoom.',
  };
}

function startDashboard() {
  return startPage('', async () => {
    await new Dashboard(await unpack('index')).show();
    repaintOnResize(byId('summary'));
  });
}
