import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { trackVisits } from './data/inbox.ts';
import { goLive } from './data/live.ts';
import { queries } from './data/queries.ts';
import { arrive } from './data/squad.ts';

await arrive();
trackVisits();
goLive();

createRoot(document.getElementById('app') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
