// Starting the page. page.go joins the files of this folder and then calls start.

function startTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} dark */
  const apply = (dark) => {
    document.documentElement.style.colorScheme = dark ? 'dark' : 'light';
    byId('theme').textContent = dark ? 'Light theme' : 'Dark theme';
    byId('theme').onclick = () => apply(!dark);
    repaint();
  };
  system.onchange = () => apply(system.matches);
  apply(system.matches);
}

async function startViews() {
  /** @type {Index} */
  const index = await unpack('index');
  if (index.rows.length === 0) return;
  const rows = index.rows.map((packed, rank) => unpackRow(index, packed, rank));
  await new Address(new ComparisonTable(index, rows), new WorkloadDetail(index, rows)).arrive();
  let width = byId('changes').clientWidth;
  new ResizeObserver(() => {
    if (width === byId('changes').clientWidth) return;
    width = byId('changes').clientWidth;
    requestAnimationFrame(repaint);
  }).observe(byId('changes'));
}

async function start() {
  addEventListener('unhandledrejection', ({ reason }) => {
    byId('trouble').textContent = `Part of this page could not be drawn (${reason}). report.md has the same results as text.`;
    byId('trouble').hidden = false;
  });
  startTheme();
  await startViews();
  document.body.dataset.ready = String(Math.round(performance.now()));
}
