import '@vscode/codicons/dist/codicon.css';
import './ui/theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './host/queries';
import { App } from './shell/app';

// VS Code takes Ctrl+Z for its own undo unless it is stopped, and text fields need theirs.
document.addEventListener('keydown', (event) => {
  const inField = event.target instanceof Element && event.target.matches('input, textarea');
  if (inField && (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key)) event.stopPropagation();
});

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
