// Starting the page. page.go joins the files of this folder and then calls startReport.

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
  repaintOnResize(byId('changes'));
}

/** @param {HTMLElement} section */
function repaintOnResize(section) {
  let width = section.clientWidth;
  new ResizeObserver(() => {
    if (width === section.clientWidth) return;
    width = section.clientWidth;
    requestAnimationFrame(repaint);
  }).observe(section);
}

/** @param {string} advice What a reader can do if the page fails. @param {() => Promise<void>} draw */
async function startPage(advice, draw) {
  addEventListener('unhandledrejection', ({ reason }) => {
    byId('trouble').textContent = `Part of this page could not be drawn (${reason}). ${advice}`;
    byId('trouble').hidden = false;
  });
  startTheme();
  await draw();
  document.body.dataset.ready = String(Math.round(performance.now()));
}

function startReport() {
  return startPage('report.md has the same results as text.', startViews);
}
