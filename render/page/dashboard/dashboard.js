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
    const remarked = overview.commits.filter((commit) => commit.skipped ?? commit.note).reverse().slice(0, mostFindings);
    byId('remarks').hidden = remarked.length === 0;
    byId('remarked').append(tableOf(['Commit', 'Remark'], remarked.map((commit) => [this.commitCell(commit), commit.skipped ?? commit.note ?? '']), 2));
  }

  /** @param {number} page */
  turnTo(page) {
    history.replaceState(null, '', `#${new URLSearchParams({ search: control('search').value, page: String(page + 1) })}`);
    return this.show();
  }

  async show() {
    const choices = new URLSearchParams(location.hash.slice(1));
    const { trends, steps } = this.overview;
    const chosen = trends.findIndex((trend) => trend.workload_id === choices.get('workload') && trend.metric === choices.get('metric'));
    byId('overview').hidden = chosen >= 0;
    byId('trend').hidden = chosen < 0;
    if (chosen >= 0) {
      this.showFindings(steps.filter((step) => step.trend === chosen));
      await this.showTrend(chosen);
      return;
    }
    setControl('search', choices.get('search') ?? '');
    const words = control('search').value.toLowerCase().split(/\s+/);
    const matches = trends.map((trend) => words.every((word) => `${trend.workload} ${trend.metric}`.toLowerCase().includes(word)));
    this.showOverview(trends.filter((_, i) => matches[i]), Math.floor(Number(choices.get('page'))) - 1 || 0);
    this.showFindings(steps.filter((step) => matches[step.trend]));
  }

  /** @param {Trend[]} trends @param {number} wanted */
  showOverview(trends, wanted) {
    const last = Math.max(0, Math.ceil(trends.length / trendsPerPage) - 1);
    const page = Math.max(0, Math.min(last, wanted));
    const shown = trends.slice(page * trendsPerPage, (page + 1) * trendsPerPage);
    byId('trends').replaceChildren(tableOf(['Workload', 'Metric', 'Total', '95% interval', 'Course'], shown.map((trend) => [
      trendLink(trend), metricName(trend.metric), sizeOf(trend), trend.words.Interval, element('code', {}, trend.line),
    ]), 5));
    byId('shown').textContent = `${shown.length} of ${counted(trends.length, 'trend')}, page ${page + 1} of ${last + 1}`;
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
      return [where, trendLink(trend), metricName(trend.metric), sizeOf(found, remark), found.words.Interval, found.words.Culprit];
    });
    const titles = ['Commit', 'Workload', 'Metric', 'Change', '95% interval', 'Function'];
    byId('steps').replaceChildren(rows.length === 0 ? sentence('There are none.') : tableOf(titles, rows, 6));
    if (findings.length > rows.length) byId('steps').append(sentence(`Search to see the other ${counted(findings.length - rows.length, 'step')}.`));
  }

  /** @param {Commit} commit */
  commitCell(commit) {
    const { source } = this.overview;
    /** @param {string} text @param {string} path */
    const link = (text, path) => (source && isHash(commit) ? element('a', { href: `${source}/${path}` }, text) : text);
    const cell = element('div', { class: 'commit' }, element('code', {}, link(shortName(commit), `commit/${commit.commit}`)), ` ${commit.subject ?? ''} `);
    cell.append(element('span', { class: 'hint' }, commit.author ?? '', ' ', commit.pull ? link(`#${commit.pull}`, `pull/${commit.pull}`) : ''));
    return cell;
  }

  /** @param {number} index */
  async showTrend(index) {
    const trend = this.overview.trends[index];
    const { Interval, Values } = trend.words;
    byId('trend-title').textContent = `${trend.workload}: ${metricName(trend.metric)}`;
    byId('trend-total').replaceChildren('In all: ', sizeOf(trend), ...[Interval, Values].filter(Boolean).map((text) => ` · ${text}`));
    const levels = await levelsOf(this.overview, index);
    showChart(byId('trend-chart'), levels.length < 2 ? 'It has been measured at too few commits to draw.' : trendChart(this.overview, index, levels));
  }
}

/** @param {Trend} trend */
function trendLink(trend) {
  return element('a', { href: `#${new URLSearchParams({ workload: trend.workload_id, metric: trend.metric })}` }, shorten(trend.workload, 90));
}

/** @param {Trend | Finding} change @param {string} [remark] */
function sizeOf({ status, words }, remark = '') {
  const { sign, tone } = lookOf(status);
  return element('span', { 'data-tone': tone }, `${sign} ${words.Size}${remark}`);
}

/** A trend over the commits, each level holding until the next. @param {Overview} overview @param {number} index @param {Level[]} levels @returns {Chart} */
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
    const describe = () => [`${shortName(commit)} ${commit.subject ?? ''}: ${height}`, step && `here ${step.words.Size}`, commit.note].filter(Boolean).join('; ');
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
    lines: [{ values: middle, tone: 'ink', dash: [] }, ...[low, high].map((values) => ({ values, tone: 'dim', dash: [3, 3] }))],
    key: [[lookOf('regressed'), 'worse'], [lookOf('improved'), 'better'], [release, 'release'], [around, 'Julia or a dependency'], [lookOf('unchanged'), 'measured']],
    hint: 'Levels are relative to the first, from ratios measured side by side. The dashed lines are the 95% interval. Drag to zoom.',
  };
}

function startDashboard() {
  return startPage('', async () => {
    await new Dashboard(await unpack('index')).show();
    repaintOnResize(byId('summary'));
  });
}
