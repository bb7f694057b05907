const folders = (...names) => `^extension/(${names.join('|')})/`;

/** What each layer may import besides itself, `domain` and libraries. */
const layers = {
  domain: [],
  platform: [],
  protocol: ['manifest'],
  manifest: [],
  formats: ['platform'],
  corpus: ['platform', 'protocol', 'formats'],
  store: ['platform', 'protocol'],
  client: ['platform'],
  scorer: ['platform', 'protocol', 'client'],
  sampler: ['platform', 'protocol', 'client'],
  app: ['platform', 'protocol', 'manifest', 'formats', 'corpus', 'store', 'client', 'scorer', 'sampler'],
  // The extension host only relays: the work is done on the engine's thread.
  vscode: ['platform', 'protocol', 'manifest'],
};

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const onlyIn = (library, path) =>
  rule(
    `only-${library}`,
    { path: '^(extension|webview)/', pathNot: path },
    { path: `(^|node_modules/(@types/)?)${library}(/|$)` },
  );

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('pure-domain', { path: folders('domain') }, { dependencyTypes: ['core'] }),
    ...Object.entries(layers).map(([layer, below]) =>
      rule(
        `layer-${layer}`,
        { path: folders(layer) },
        { path: '^extension/', pathNot: folders(layer, 'domain', ...below) },
      ),
    ),
    rule(
      'separate-front-ends',
      { path: '^extension/(vscode|engine|cli)/' },
      { path: '^extension/(vscode|engine|cli)/', pathNot: '^extension/$1/' },
    ),
    rule('host-apart-from-webview', { path: '^extension/' }, { path: '^webview/' }),
    rule(
      'webview-by-protocol',
      { path: '^webview/' },
      { path: '^extension/', pathNot: folders('domain', 'protocol', 'manifest') },
    ),
    rule('webview-without-node', { path: '^webview/' }, { dependencyTypes: ['core'] }),
    rule('features-on-top', { path: '^webview/(ui|host)/' }, { path: '^webview/features/' }),
    rule('product-apart-from-tooling', { path: '^(extension|webview)/' }, { path: '^(scripts|test)/' }),
    onlyIn('vscode', folders('vscode')),
    onlyIn('better-sqlite3', folders('store')),
    onlyIn('better-sqlite3-node20', folders('store')),
    onlyIn('undici', folders('platform')),
    onlyIn('onnxruntime-node', folders('scorer/child')),
    onlyIn('@vscode/webview-ui-toolkit', '^webview/ui/'),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
